#pragma once

#include <string_view>

namespace voxspan {

/// avx2 implies BMI1, BMI2 and POPCNT; avx512 adds F, BW, DQ and VL.
enum class InstructionSet { portable, avx2, avx512 };

#if defined(__x86_64__)
#define VOXSPAN_X86 1
#define VOXSPAN_TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt")))
#define VOXSPAN_TARGET_AVX512 \
  __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx2,bmi,bmi2,lzcnt,popcnt")))
#endif

/// The best that this CPU has, capped by the environment variable VOXSPAN_SIMD.
InstructionSet instruction_set();

/// Caps the choice from now on, so that one process can test every code path.
void limit_instruction_set(InstructionSet most);

std::string_view name_of(InstructionSet set);

}  // namespace voxspan
