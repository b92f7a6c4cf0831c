import CStetZlib
import StetDrafts

extension [UInt8] {
  /// These bytes of raw DEFLATE, expanded. Stops as soon as the result passes `limit` bytes.
  func inflated(limit: Int) throws(Refusal) -> [UInt8] {
    let rawWindowBits: Int32 = -15
    // zlib's state points back at the stream, so the stream must not move.
    let stream = UnsafeMutablePointer<z_stream>.allocate(capacity: 1)
    stream.initialize(to: z_stream())
    defer { stream.deallocate() }
    guard
      inflateInit2_(stream, rawWindowBits, ZLIB_VERSION, Int32(MemoryLayout<z_stream>.size)) == Z_OK
    else { throw Refusal(.noZlib) }
    defer { inflateEnd(stream) }

    var result: [UInt8] = []
    var status = Z_OK
    withUnsafeBufferPointer { input in
      stream.pointee.next_in = UnsafeMutablePointer(mutating: input.baseAddress)
      stream.pointee.avail_in = UInt32(clamping: input.count)
      withUnsafeTemporaryAllocation(of: UInt8.self, capacity: 64 << 10) { chunk in
        while status == Z_OK && result.count <= limit {
          stream.pointee.next_out = chunk.baseAddress
          stream.pointee.avail_out = UInt32(chunk.count)
          status = inflate(stream, Z_NO_FLUSH)
          result += UnsafeBufferPointer(rebasing: chunk.dropLast(Int(stream.pointee.avail_out)))
        }
      }
    }
    guard result.count <= limit else { throw Refusal(.tooLarge(bytes: limit)) }
    switch status {
    case Z_STREAM_END: return result
    case Z_BUF_ERROR: throw Refusal(.cutShort)
    default: throw Refusal(.notDeflated)
    }
  }
}
