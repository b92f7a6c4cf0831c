import Foundation

/// The test's end of a pipe or pseudo-terminal. It never blocks, and no child inherits it.
final class Channel {
  private(set) var descriptor: Int32 = -1
  private(set) var received: [UInt8] = []
  var unsent: ArraySlice<UInt8> = []

  var isOpen: Bool { descriptor >= 0 }
  var text: String { String(decoding: received, as: UTF8.self) }

  deinit {
    close()
  }

  func adopt(_ descriptor: Int32) {
    self.descriptor = descriptor
    _ = fcntl(descriptor, F_SETFD, FD_CLOEXEC)
    _ = fcntl(descriptor, F_SETFL, O_NONBLOCK)
  }

  func close() {
    if isOpen { _ = Foundation.close(descriptor) }
    descriptor = -1
    unsent = []
  }

  /// Moves bytes both ways until `isDone` holds. Throws `failure` if it does not in good time.
  static func pump(
    _ channels: [Channel], until isDone: () throws -> Bool, failure: () -> String
  ) throws {
    let deadline = ContinuousClock.now + ChildProcess.patience
    while try !isDone() {
      guard ContinuousClock.now < deadline else { throw ProcessFailure(description: failure()) }
      var requests = channels.map {
        pollfd(
          fd: $0.descriptor, events: Int16($0.unsent.isEmpty ? POLLIN : POLLIN | POLLOUT),
          revents: 0)
      }
      poll(&requests, nfds_t(requests.count), channels.contains(where: \.isOpen) ? 10 : 1)
      for (channel, request) in zip(channels, requests) {
        if Int32(request.revents) & POLLOUT != 0 { channel.send() }
        if Int32(request.revents) & (POLLIN | POLLHUP | POLLERR) != 0 { channel.receive() }
      }
    }
  }

  private func send() {
    let count = unsent.withUnsafeBytes { write(descriptor, $0.baseAddress, $0.count) }
    if count > 0 { unsent = unsent.dropFirst(count) }
  }

  private func receive() {
    var chunk = [UInt8](repeating: 0, count: 65536)
    let count = read(descriptor, &chunk, chunk.count)
    if count > 0 {
      received += chunk[..<count]
    } else if count == 0 || (errno != EAGAIN && errno != EINTR) {
      close()
    }
  }
}
