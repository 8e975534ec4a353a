#include "io/input/headers/npy_header.hpp"

#include "io/input/headers/literal.hpp"

namespace voxspan::io {
namespace {

/// Such as "<u2".
std::optional<DataType> type_described(std::string_view code) {
  if (code.size() != 3 || code[2] < '1' || code[2] > '8') return std::nullopt;
  const int bits = 8 * (code[2] - '0');
  if (code[0] != '<' && code[0] != '>' && (code[0] != '|' || bits != 8)) return std::nullopt;
  if (code.ends_with("b1")) return DataType::boolean;
  const std::string kind = code[1] == 'u'   ? "uint"
                           : code[1] == 'i' ? "int"
                           : code[1] == 'f' ? "float"
                                            : "";
  return data_type_named(kind + std::to_string(bits));
}

}  // namespace

NpyHeader parse_npy_header(std::string_view head) {
  constexpr std::size_t length_at = npy_magic.size() + 2;
  if (!head.starts_with(npy_magic) || head.size() < length_at + 4) {
    throw HeaderError("its header is truncated");
  }
  const int version = static_cast<unsigned char>(head[npy_magic.size()]);
  if (version < 1 || version > 3) {
    throw HeaderError("it has version " + std::to_string(version) + " of the format, not 1 to 3");
  }
  const std::size_t text_at = length_at + (version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t at = text_at; at-- > length_at;) {
    length = length << 8U | static_cast<unsigned char>(head[at]);
  }
  if (length > head.size() - text_at) throw HeaderError("its header is truncated or too long");

  const Literal fields = parse_literal(head.substr(text_at, length)).value_or(Literal{});
  const auto shape = fields["shape"].counts();
  const std::string& fortran = fields["fortran_order"].text;
  if (!shape || (fortran != "True" && fortran != "False")) {
    throw HeaderError("its header is damaged");
  }
  const std::string& code = fields["descr"].text;
  const auto type = type_described(code);
  if (!type) {
    throw HeaderError("its type (" + (code.empty() ? "records" : code.substr(0, 20)) +
                      ") is no bool, integer or float of up to 64 bits");
  }
  return {*shape, *type, code[0] == '>' ? ByteOrder::big : ByteOrder::little, fortran == "True",
          static_cast<Index>(text_at + length)};
}

}  // namespace voxspan::io
