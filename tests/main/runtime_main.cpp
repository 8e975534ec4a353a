#include "tests/main/runtime_main.hpp"

#include <gtest/gtest.h>

#include <cstdio>

#include "io/hdf5/file.hpp"

namespace voxspan {
namespace {

Runtime* runtime = nullptr;

/// Rank 0 reports as usual. The others speak only of failures, and say who they are.
class FailurePrinter : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::fprintf(stderr, "[rank %d] %s:%d: Failure\n%s\n", test_ranks().rank(),
                 result.file_name() != nullptr ? result.file_name() : "", result.line_number(),
                 result.message());
  }
};

int run_tests() {
  io::hdf5::initialise();
  Runtime started;
  runtime = &started;
  if (test_ranks().rank() != 0) {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new FailurePrinter);
  }
  // The launcher fails if any rank does.
  return RUN_ALL_TESTS();
}

}  // namespace

Runtime& test_runtime() { return *runtime; }

}  // namespace voxspan

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  return voxspan::run_tests();
}
