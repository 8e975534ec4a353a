#include "core/deflate/run_code.hpp"

#include <algorithm>
#include <bit>

#include "core/deflate/huffman.hpp"

namespace voxspan::deflate {
namespace {

constexpr std::size_t end_of_block_symbol = 256;

/// A match length or distance as RFC 1951, 3.2.5 spells it.
struct Spelling {
  std::size_t symbol = 0;
  Bits extra;
};

/// Symbols count up from 0, with one more extra bit after each `group` past the first two groups.
Spelling spell(std::size_t number, std::size_t group) {
  if (number < 2 * group) return {number, {}};
  const auto extra = static_cast<std::size_t>(std::bit_width(number) - std::bit_width(group));
  return {extra * group + (number >> extra), {number & ((std::size_t{1} << extra) - 1), extra}};
}

Spelling spell_length(std::size_t bytes) {
  if (bytes == longest_match) return {SymbolCounts().size() - 1, {}};
  Spelling spelling = spell(bytes - shortest_match, 4);
  spelling.symbol += end_of_block_symbol + 1;
  return spelling;
}

RunCode::Entry entry_for(Bits bits) {
  return {static_cast<std::uint32_t>(bits.value), static_cast<std::uint32_t>(bits.length)};
}

}  // namespace

std::size_t symbol_of_match(std::size_t bytes) { return spell_length(bytes).symbol; }

void count_matches(std::size_t bytes, SymbolCounts& counts) {
  for (; bytes > 0; bytes -= first_match(bytes)) ++counts[symbol_of_match(first_match(bytes))];
}

RunCode::RunCode(SymbolCounts counts, std::size_t width) {
  for (std::uint32_t& count : counts) count = 8 * count + 1;  // Unseen symbols weigh little.
  const std::vector<Bits> codes = huffman_code(counts, longest_code);
  // One distance is enough, but not every decoder takes a code with a single symbol.
  const Spelling distance = spell(width - 1, 2);
  std::vector<Bits> distances(std::max<std::size_t>(distance.symbol, 1) + 1);
  distances.front() = {0, 1};
  distances.back() = {1, 1};

  header = block_header(codes, distances);
  end_of_block = codes[end_of_block_symbol];
  for (std::size_t byte = 0; byte < literals.size(); ++byte)
    literals[byte] = entry_for(codes[byte]);
  for (std::size_t bytes = shortest_match; bytes <= longest_match; ++bytes) {
    const Spelling length = spell_length(bytes);
    matches[bytes] = entry_for(codes[length.symbol] + length.extra + distances[distance.symbol] +
                               distance.extra);
  }
  for (std::size_t run = 1; run < run_tails.size(); ++run) {
    Bits tail;
    for (std::size_t bytes = (run - 1) * width; bytes >= shortest_match;
         bytes -= first_match(bytes)) {
      tail = tail + matches[first_match(bytes)].bits();
      if (tail.length > 8 * sizeof(Entry::value)) return;
    }
    run_tails[run] = entry_for(tail);
    longest_listed_run = run;
  }
}

BitWriter RunCode::after_matches(std::size_t bytes, BitWriter writer) const {
  const Bits longest = matches[longest_match].bits();
  for (; bytes >= 3 * longest_match; bytes -= 2 * longest_match) writer.put(longest + longest);
  for (; bytes > 0; bytes -= first_match(bytes)) writer.put(matches[first_match(bytes)].bits());
  return writer;
}

}  // namespace voxspan::deflate
