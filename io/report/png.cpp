#include "io/report/png.hpp"

#include <zlib.h>

#include <new>
#include <string_view>

namespace voxspan::io::report {
namespace {

std::string big_endian(std::size_t value) {
  std::string bytes;
  for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(value >> shift);
  return bytes;
}

std::string png_chunk(const char* type, const std::string& data) {
  const std::string body = type + data;
  return big_endian(data.size()) + body +
         big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

std::string deflated_rows(const IndexedImage& image) {
  constexpr Bytef no_filter = 0;
  std::vector<Bytef> rows;
  for (auto row = image.pixels.begin(); row != image.pixels.end(); row += image.width) {
    rows.push_back(no_filter);
    rows.insert(rows.end(), row, row + image.width);
  }
  uLongf size = compressBound(rows.size());
  std::string deflated(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(deflated.data()), &size, rows.data(), rows.size()) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  deflated.resize(size);
  return deflated;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t begin = 0; begin < bytes.size(); begin += 3) {
    const std::string_view group = bytes.substr(begin, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < group.size(); ++i) {
      bits |= std::uint32_t{static_cast<std::uint8_t>(group[i])} << (16 - 8 * i);
    }
    for (std::size_t i = 0; i < 4; ++i) {
      text += i <= group.size() ? digits[(bits >> (18 - 6 * i)) & 63U] : '=';
    }
  }
  return text;
}

}  // namespace

std::string png_address(const IndexedImage& image, const Palette& palette) {
  const auto width = static_cast<std::size_t>(image.width);
  const std::string eight_bit_palette{8, 3, 0, 0, 0};
  const std::string header =
      big_endian(width) + big_endian(image.pixels.size() / width) + eight_bit_palette;
  std::string colours;
  for (const Colour& colour : palette) colours.append(colour.begin(), colour.end());
  return "data:image/png;base64," +
         base64("\x89PNG\r\n\x1a\n" + png_chunk("IHDR", header) + png_chunk("PLTE", colours) +
                png_chunk("tRNS", std::string(1, '\0')) + png_chunk("IDAT", deflated_rows(image)) +
                png_chunk("IEND", ""));
}

}  // namespace voxspan::io::report
