// Writes an RGB picture as a PNG file. It does not compress, so it needs no library.
#pragma once
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <string>

inline std::string big_endian(uint32_t x) { return {char(x >> 24), char(x >> 16), char(x >> 8), char(x)}; }

inline std::string png_chunk(const char *type, const std::string &data) {
  uint32_t crc = ~0u;
  for (unsigned char byte : type + data) {
    crc ^= byte;
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return big_endian(data.size()) + type + data + big_endian(~crc);
}

// A zlib stream of stored blocks.
inline std::string zlib_stored(const std::string &data) {
  std::string stream = "\x78\x01";
  for (size_t start = 0, size; start < data.size(); start += size) {
    size = std::min<size_t>(data.size() - start, 0xffff);
    stream += {start + size == data.size(), char(size), char(size >> 8), char(~size), char(~size >> 8)};
    stream.append(data, start, size);
  }
  uint32_t low = 1, high = 0;
  for (unsigned char byte : data) low = (low + byte) % 65521, high = (high + low) % 65521;
  return stream + big_endian(high << 16 | low);
}

inline bool write_png(const char *path, const void *pixels, int width, int height) {
  std::string rows;
  for (int y = 0; y < height; y++) rows.append(1, '\0').append((const char *)pixels + 3 * width * y, 3 * width);
  std::string header = big_endian(width) + big_endian(height) + std::string{8, 2, 0, 0, 0};
  std::string png = "\x89PNG\r\n\x1a\n" + png_chunk("IHDR", header) + png_chunk("IDAT", zlib_stored(rows));
  png += png_chunk("IEND", "");
  FILE *file = fopen(path, "wb");
  if (!file) return false;
  bool written = fwrite(png.data(), 1, png.size(), file) == png.size();
  return fclose(file) == 0 && written;
}
