import Foundation
import Synchronization

/// Stands between stet and the test server as a network does: it counts what passes, and can cut the line,
/// delay it, or swallow all that is sent.
package final class Relay: Sendable {
  package enum Fault: Sendable {
    /// The server never gets the COMMIT.
    case beforeCommit
    /// It does, but its answer is lost. If the server `staysAway`, no new connection gets through.
    case afterCommit(staysAway: Bool)
    /// At that message from now.
    case afterMessages(Int)
    /// From the message that has this text, nothing more passes on any connection, and none is closed. The
    /// server still gets that round trip if it `arrives`.
    case silence(from: String, arrives: Bool)
  }

  private struct State {
    var syncCount: Int = 0
    var tripCount: Int = 0
    var fault: Fault?
    var isAway: Bool = false
    var isSilent: Bool = false
    var delay: Duration = .zero
    var isClosed: Bool = false
  }

  private final class Shared: Sendable {
    let state: Mutex<State> = Mutex(State())

    /// Neither end learns meanwhile that the other has hung up.
    func outlastSilence() {
      while state.withLock({ $0.isSilent && !$0.isClosed }) { usleep(20_000) }
    }
  }

  /// For a URI's host.
  package let folder: TemporaryFolder
  private let shared: Shared = Shared()
  private static let socketName: String = "/.s.PGSQL.5432"

  package init() throws {
    folder = try TemporaryFolder()
    let listener = Self.socket(at: folder.root, bind)
    guard listener >= 0, listen(listener, 16) == 0 else {
      throw ProcessFailure(description: "cannot listen")
    }
    Thread.detachNewThread { [shared] in
      defer { close(listener) }
      while !shared.state.withLock(\.isClosed) {
        var wanted = pollfd(fd: listener, events: Int16(POLLIN), revents: 0)
        guard poll(&wanted, 1, 50) > 0, case let client = accept(listener, nil, nil), client >= 0
        else { continue }
        _ = fcntl(client, F_SETFD, FD_CLOEXEC)
        Thread.detachNewThread { Self.serve(client, shared) }
      }
    }
  }

  deinit { shared.state.withLock { $0.isClosed = true } }

  /// Each round trip ends in one Sync message, or in two.
  package var syncCount: Int { shared.state.withLock(\.syncCount) }
  /// The same without the ROLLBACK that is sent along with each read, and needs no wait of its own.
  package var tripCount: Int { shared.state.withLock(\.tripCount) }

  package var isSilent: Bool { shared.state.withLock(\.isSilent) }

  package var hasFaultInStore: Bool { shared.state.withLock { $0.fault != nil } }

  /// It strikes once. Nil lets all through again.
  package func prepare(_ fault: Fault?) {
    shared.state.withLock { ($0.fault, $0.isAway, $0.isSilent) = (fault, false, false) }
  }

  /// Holds back each of the server's answers for so long.
  package func delay(by delay: Duration) {
    shared.state.withLock { $0.delay = delay }
  }

  private static func socket(
    at folder: String, _ use: (Int32, UnsafePointer<sockaddr>, socklen_t) -> Int32
  ) -> Int32 {
    let descriptor = Foundation.socket(
      AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
    var address = sockaddr_un()
    address.sun_family = sa_family_t(AF_UNIX)
    withUnsafeMutableBytes(of: &address.sun_path) {
      $0.copyBytes(from: (folder + socketName).utf8.prefix($0.count - 1))
    }
    let result = withUnsafeBytes(of: &address) { bytes in
      bytes.bindMemory(to: sockaddr.self).baseAddress.map {
        use(descriptor, $0, socklen_t(bytes.count))
      }
    }
    return result == 0 ? descriptor : -1
  }

  private static func serve(_ client: Int32, _ shared: Shared) {
    defer { close(client) }
    guard !shared.state.withLock(\.isAway) else { return }
    let server = socket(at: PostgresDatabase.socketFolder, connect)
    let ended = DispatchSemaphore(value: 0)
    Thread.detachNewThread {
      var block = [UInt8](repeating: 0, count: 1 << 16)
      while case let count = read(server, &block, block.count), count > 0 {
        let (delay, isSilent) = shared.state.withLock { ($0.delay, $0.isSilent) }
        if delay > .zero { Thread.sleep(forTimeInterval: delay / .seconds(1)) }
        if !isSilent { write(Array(block[..<count]), to: client) }
      }
      shared.outlastSilence()
      shutdown(client, Int32(SHUT_RDWR))
      ended.signal()
    }
    // The first message has no letter before its length.
    var (letters, losesAnswer) = (0, false)
    var finishesTrip = false
    var firstStatement: [UInt8]?
    while let head = take(letters + 4, from: client),
      let body = take(head.suffix(4).reduce(0) { $0 << 8 | Int($1) } - 4, from: client)
    {
      let isSync = letters == 1 && head[0] == UInt8(ascii: "S")
      let isCommit =
        letters == 1 && head[0] == UInt8(ascii: "P") && body.starts(with: "\0COMMIT\0".utf8)
      if letters == 1 && head[0] == UInt8(ascii: "P") { firstStatement = firstStatement ?? body }
      let endsTrip = isSync && firstStatement.take()?.starts(with: "\0ROLLBACK".utf8) != true
      let isCut = shared.state.withLock { state in
        state.syncCount += isSync ? 1 : 0
        state.tripCount += endsTrip ? 1 : 0
        switch state.fault {
        case .afterMessages(let count) where count > 0: state.fault = .afterMessages(count - 1)
        case .afterCommit(let staysAway) where isCommit:
          (losesAnswer, state.isAway, state.fault) = (true, staysAway, nil)
        case .silence(let text, let arrives) where body.contains(Array(text.utf8)):
          (finishesTrip, state.isSilent, state.fault) = (arrives, true, nil)
        case .beforeCommit where !isCommit, .afterCommit, .silence, nil: break
        case .afterMessages, .beforeCommit: return state.fault.take() != nil
        }
        return false
      }
      if isCut { break }
      if shared.state.withLock(\.isSilent) && !finishesTrip { break }
      if isSync { finishesTrip = false }
      if losesAnswer { shutdown(client, Int32(SHUT_WR)) }
      write(head + body, to: server)
      if losesAnswer && isSync { break }
      letters = 1
    }
    shared.outlastSilence()
    shutdown(server, Int32(SHUT_WR))
    shutdown(client, Int32(SHUT_RDWR))
    ended.wait()
    close(server)
  }

  private static func take(_ count: Int, from descriptor: Int32) -> [UInt8]? {
    var bytes = [UInt8](repeating: 0, count: max(count, 0))
    return count <= 0 || recv(descriptor, &bytes, count, Int32(MSG_WAITALL)) == count ? bytes : nil
  }

  private static func write(_ bytes: [UInt8], to descriptor: Int32) {
    _ = send(descriptor, bytes, bytes.count, Int32(MSG_NOSIGNAL))
  }
}
