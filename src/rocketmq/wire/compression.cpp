#include "rocketmq/wire/compression.hpp"

#define ZLIB_CONST
#include <fmt/format.h>
#include <libdeflate.h>
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>

#include <memory>
#include <new>
#include <span>

namespace lazaret::rocketmq {
namespace {

/// What one call of a codec did.
struct Stride {
  std::size_t read = 0;
  std::size_t written = 0;
  bool at_end = false;  ///< Of a stream. Another may follow.
  const char* error = nullptr;
};

template <class Codec>
Result<std::string> unpack_with(std::string_view name, std::string_view packed, std::size_t limit, const Codec& codec) {
  const auto refuse = [&](std::string_view why) {
    return fail(fmt::format("the body does not decompress as {}: {}", name, why), Error::Kind::damaged);
  };
  std::string plain;
  for (std::size_t size = 0;;) {
    if (size == plain.size()) plain.resize(std::min(std::max(2 * size, (4 * packed.size()) + 64), limit + 1));
    const Stride stride = codec(packed, std::span(plain).subspan(size));
    if (stride.error != nullptr) return refuse(stride.error);
    packed.remove_prefix(stride.read);
    size += stride.written;
    if (size > limit) return refuse(fmt::format("it grows past the limit of {} bytes", limit));
    if (stride.at_end && packed.empty()) {
      plain.resize(size);
      return plain;
    }
    if (stride.read + stride.written == 0) return refuse("it is cut short");
  }
}

Result<std::string> unpack_zlib(std::string_view packed, std::size_t limit) {
  constexpr int kZlibOrGzip = MAX_WBITS + 32;
  z_stream stream{};
  if (inflateInit2(&stream, kZlibOrGzip) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> owner(&stream, inflateEnd);
  return unpack_with("zlib", packed, limit, [&](std::string_view in, std::span<char> out) {
    stream.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream.avail_in = static_cast<uInt>(in.size());
    stream.next_out = reinterpret_cast<Bytef*>(out.data());
    stream.avail_out = static_cast<uInt>(out.size());
    const int code = inflate(&stream, Z_NO_FLUSH);
    Stride stride{.read = in.size() - stream.avail_in, .written = out.size() - stream.avail_out};
    stride.at_end = code == Z_STREAM_END && inflateReset(&stream) == Z_OK;
    if (!stride.at_end && code != Z_OK && code != Z_BUF_ERROR)
      stride.error = stream.msg != nullptr ? stream.msg : zError(code);
    return stride;
  });
}

Result<std::string> unpack_lz4(std::string_view packed, std::size_t limit) {
  LZ4F_dctx* context = nullptr;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) != 0) throw std::bad_alloc();
  const std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> owner(context,
                                                                                   LZ4F_freeDecompressionContext);
  return unpack_with("LZ4", packed, limit, [&](std::string_view in, std::span<char> out) {
    Stride stride{.read = in.size(), .written = out.size()};
    const auto code = LZ4F_decompress(context, out.data(), &stride.written, in.data(), &stride.read, nullptr);
    stride.at_end = code == 0;
    if (LZ4F_isError(code) != 0) stride.error = LZ4F_getErrorName(code);
    return stride;
  });
}

Result<std::string> unpack_zstd(std::string_view packed, std::size_t limit) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  return unpack_with("zstd", packed, limit, [&](std::string_view in, std::span<char> out) {
    ZSTD_inBuffer from{.src = in.data(), .size = in.size(), .pos = 0};
    ZSTD_outBuffer to{.dst = out.data(), .size = out.size(), .pos = 0};
    const auto code = ZSTD_decompressStream(context.get(), &to, &from);
    return Stride{.read = from.pos,
                  .written = to.pos,
                  .at_end = code == 0,
                  .error = ZSTD_isError(code) != 0 ? ZSTD_getErrorName(code) : nullptr};
  });
}

}  // namespace

Result<std::string> decompress(std::string_view packed, std::size_t limit) {
  if (packed.starts_with("\x04\x22\x4D\x18")) return unpack_lz4(packed, limit);
  if (packed.starts_with("\x28\xB5\x2F\xFD")) return unpack_zstd(packed, limit);
  return unpack_zlib(packed, limit);
}

std::string compress(std::string_view plain) {
  uLongf size = compressBound(plain.size());
  std::string packed(size, '\0');
  if (::compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(plain.data()),
                 plain.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  packed.resize(size);
  return packed;
}

std::uint32_t body_checksum(std::string_view body) {
  return libdeflate_crc32(0, body.data(), body.size()) & 0x7FFFFFFFU;  // zlib's does not use the processor's help.
}

}  // namespace lazaret::rocketmq
