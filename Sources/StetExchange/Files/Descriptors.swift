import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Returns false, with `errno` set, if the reader has gone or the disk is full.
package func writeAll(_ bytes: UnsafeBufferPointer<UInt8>, to descriptor: Int32) -> Bool {
  var taken = 0
  while taken < bytes.count {
    let count = writeSome(bytes.part(taken..<bytes.count), to: descriptor)
    guard count >= 0 || errno == EINTR || errno == EAGAIN else { return false }
    if count < 0 { waitUntilWritable(descriptor, milliseconds: -1) }
    taken += max(count, 0)
  }
  return true
}

package func writeSome(_ bytes: UnsafeBufferPointer<UInt8>, to descriptor: Int32) -> Int {
  write(descriptor, bytes.baseAddress, bytes.count)
}

package func readSome(into buffer: UnsafeMutableBufferPointer<UInt8>, from descriptor: Int32) -> Int
{
  read(descriptor, buffer.baseAddress, buffer.count)
}

package func waitUntilWritable(_ descriptor: Int32, milliseconds: Int32) {
  var request = pollfd(fd: descriptor, events: Int16(POLLOUT), revents: 0)
  poll(&request, 1, milliseconds)
}

/// How many bytes it now holds, or nil if it is no pipe or the system will not widen it.
package func widenPipe(_ descriptor: Int32) -> Int? {
  #if os(Linux)
    // Glibc hides `F_SETPIPE_SZ` from Swift. The size is the most that Linux allows by default.
    let setPipeSize: Int32 = 1031
    let size = fcntl(descriptor, setPipeSize, 1 << 20)
    return size > 0 ? Int(size) : nil
  #else
    return nil
  #endif
}
