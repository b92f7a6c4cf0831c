import StetDrafts
import StetEngine
import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Owns one `PGconn`. It is in pipeline mode, so that any number of statements cost one round trip.
final class Connection {
  struct NeedsPassword: Error {
    let refusal: Refusal
  }

  /// The replies up to the first statement that failed.
  struct Answer {
    var replies: [Reply] = []
    var failure: (any Error)?

    func get() throws -> [Reply] {
      if let failure { throw failure }
      return replies
    }
  }

  /// What is yet to come of one exchange.
  private final class Incoming {
    var syncsLeft: Int = 0
    /// Read ahead of their turn, because a row's handler had a question of its own.
    var backlog: ArraySlice<Reply?> = []
    var cancellation: Stopwatch?
    /// Since anything last arrived.
    var silence: Stopwatch = Stopwatch()
  }

  private let library: Library
  private let handle: Library.Handle
  private var incoming: Incoming?
  private var isAbandoned: Bool = false
  /// After so many seconds with no word from the server the connection counts as lost, unless
  /// `isServerAtWork` finds that the answer is still being worked out.
  var patience: Double = .infinity
  var isServerAtWork: () -> Bool = { false }
  /// How long the server gets to answer once the user has given up.
  private static let secondsAfterCancel: Double = 2

  /// It closes a connection that was made after the wait for it had been given up.
  private final class Opened {
    let library: Library
    var handle: Library.Handle?

    init(with options: [(name: String, value: String)], by library: Library) {
      let texts = [options.map(\.name), options.map(\.value)].map { $0.map { strdup($0) } }
      defer { for text in texts.joined() { free(text) } }
      let lists = texts.map { $0.map { UnsafePointer($0) } + [nil] }
      self.library = library
      handle = library.connect(lists[0], lists[1], 1)
    }

    deinit { handle.map(library.finish) }
  }

  init(to address: Address, with library: Library, within seconds: Double = .infinity) throws {
    let options = address.options
    let opened = try Errand.run(for: min(seconds, address.longestWait)) {
      Opened(with: options, by: library)
    }
    guard let opened else { throw DatabaseError(.lost) }
    guard let handle = opened.handle else { throw Refusal(.unreachable(cause: nil)) }
    guard library.status(handle) == 0 else {
      defer { withExtendedLifetime(opened) {} }
      let cause = String(cString: library.errorMessage(handle)).flattened
      let refusal = Refusal(.unreachable(cause: address.mayQuoteErrors ? cause : nil))
      throw library.needsPassword(handle) == 1 ? NeedsPassword(refusal: refusal) : refusal
    }
    opened.handle = nil
    self.library = library
    self.handle = handle
    // Otherwise a send would wait for ever on a network that takes nothing.
    _ = library.setNonblocking(handle, 1)
    // libpq would print the server's notices as they are, whatever they do to a terminal.
    _ = library.setNoticeProcessor(handle, { _, _ in }, nil)
    _ = library.enterPipeline(handle)
    guard majorVersion >= 13 else { throw Refusal(.oldServer(version: setting("server_version"))) }
  }

  var majorVersion: Int { Int(library.serverVersion(handle)) / 10_000 }

  /// Behind a pooler it is no real process's.
  var backendID: Int32 { library.backendID(handle) }

  var host: String { library.host(handle).map(String.init) ?? "" }
  var port: String { library.port(handle).map(String.init) ?? "" }

  deinit { library.finish(handle) }

  var isLost: Bool { isAbandoned || library.status(handle) != 0 }
  var isInTransaction: Bool { incoming == nil && library.transactionStatus(handle) != 0 }

  /// One of those that the server reports by itself.
  func setting(_ name: String) -> String {
    library.setting(handle, name).map(String.init) ?? ""
  }

  /// Hangs up, so that the server rolls back.
  func abandon() {
    if !isLost { shutdown(library.socket(handle), Int32(SHUT_RDWR)) }
    isAbandoned = true
  }

  /// Sends `requests`, and `cleanup` to run even if one fails. If it `isStreamed`, `onRows` gets the
  /// last request's reply, a row at a time.
  func exchange(
    _ requests: [Request], then cleanup: [Request] = [], isStreamed: Bool = false,
    onRows: (Reply) throws -> Void = { _ in }
  ) -> Answer {
    var answer = Answer()
    let own = Incoming()
    do {
      if let outer = incoming { try readAhead(outer) }
      incoming = own
      defer { incoming = nil }
      for part in [requests, cleanup] where !part.isEmpty {
        try part.forEach(send)
        try require(library.sync(handle))
        own.syncsLeft += 1
      }
      for (index, request) in requests.enumerated() {
        let streams = isStreamed && index == requests.count - 1
        if streams { _ = library.streamRows(handle) }
        try receive(request, of: own, into: &answer) { if streams { try onRows($0) } }
      }
      // A cancel must not strike what tidies up.
      try Interruption.deferring { try readAhead(own) }
    } catch {
      abandon()
      answer.failure = own.cancellation == nil ? error : answer.failure ?? DatabaseError.interrupted
    }
    return answer
  }

  /// `COPY … FROM STDIN`. `fill` calls its argument with each piece.
  func copy(in request: Request, fill: (([UInt8]) throws -> Void) throws -> Void) -> Answer {
    copy(request) { own, failure in
      do {
        try fill {
          try Interruption.check()
          try require(library.putCopyData(handle, $0, Int32($0.count)))
          while library.flush(handle) == 1 { try wait(for: own) }
        }
      } catch { failure = error }
      try require(
        failure == nil ? library.putCopyEnd(handle, nil) : library.putCopyEnd(handle, "given up"))
    }
  }

  /// `COPY … TO STDOUT`.
  func copy(out request: Request, onLine: (UnsafeMutableBufferPointer<UInt8>) throws -> Void)
    -> Answer
  {
    copy(request) { own, failure in
      var line: UnsafeMutablePointer<UInt8>?
      while case let count = library.getCopyData(handle, &line, 1), count >= 0 {
        guard count > 0 else {
          try wait(for: own)
          continue
        }
        defer { free(line) }
        guard failure == nil else { continue }
        do { try onLine(UnsafeMutableBufferPointer(start: line, count: Int(count))) } catch {
          failure = error
          cancel(own)
        }
      }
    }
  }

  /// A pipeline does not take COPY.
  private func copy(
    _ request: Request, transfer: (Incoming, _ failure: inout (any Error)?) throws -> Void
  ) -> Answer {
    var answer = Answer()
    let own = Incoming()
    do {
      try require(library.exitPipeline(handle))
      try send(request)
      let first = try next(of: own)
      if first?.status == .copyIn || first?.status == .copyOut {
        try transfer(own, &answer.failure)
      } else {
        own.backlog = [first]
      }
      try receive(request, of: own, into: &answer) { _ in }
      try require(library.enterPipeline(handle))
    } catch {
      abandon()
      answer.failure = own.cancellation == nil ? error : answer.failure ?? DatabaseError.interrupted
    }
    return answer
  }

  private func send(_ request: Request) throws {
    let arguments = request.arguments
    guard !request.isOnlyParsed else {
      return try require(
        library.parse(
          handle, "", request.sql, Int32(clamping: arguments.count), arguments.map(\.type)))
    }
    // One buffer, since each value must stay in place until the call returns.
    var all: [UInt8] = []
    all.reserveCapacity(arguments.reduce(1) { $0 + ($1.bytes?.count ?? 0) })
    for argument in arguments { all += argument.bytes ?? [] }
    all.append(0)
    try all.withUnsafeBytes { buffer in
      var offset = 0
      let values: [UnsafeRawPointer?] = arguments.map { argument in
        defer { offset += argument.bytes?.count ?? 0 }
        return argument.bytes == nil ? nil : buffer.baseAddress?.advanced(by: offset)
      }
      try require(
        library.send(
          handle, request.sql, Int32(clamping: arguments.count), arguments.map(\.type), values,
          arguments.map { Int32(clamping: $0.bytes?.count ?? 0) },
          arguments.map { $0.isBinary ? 1 : 0 }, 0))
    }
  }

  private func receive(
    _ request: Request, of own: Incoming, into answer: inout Answer, onRows: (Reply) throws -> Void
  ) throws {
    while let reply = try next(of: own) {
      if reply.status == .failed {
        guard let error = reply.error(in: request.sql), !isLost else { throw DatabaseError(.lost) }
        answer.failure =
          answer.failure ?? (own.cancellation == nil ? error : DatabaseError.interrupted)
      }
      guard answer.failure == nil else { continue }
      if reply.status != .oneRow { answer.replies.append(reply) }
      do { try onRows(reply) } catch {
        answer.failure = error
        if own.syncsLeft > 0 && reply.status == .oneRow { cancel(own) }
      }
    }
    if own.cancellation != nil { answer.failure = answer.failure ?? DatabaseError.interrupted }
  }

  private func next(of own: Incoming) throws -> Reply? {
    try own.backlog.popFirst() ?? read(for: own)
  }

  private func readAhead(_ own: Incoming) throws {
    while own.syncsLeft > 0 { own.backlog.append(try read(for: own)) }
  }

  /// Nil at the end of one statement's replies.
  private func read(for own: Incoming) throws -> Reply? {
    while library.isBusy(handle) == 1 { try wait(for: own) }
    guard let reply = library.nextResult(handle).map({ Reply($0, of: library) }) else {
      guard !isLost else { throw DatabaseError(.lost) }
      return nil
    }
    if reply.status == .sync { own.syncsLeft -= 1 }
    return reply
  }

  /// Sends what is still buffered, and takes in what has arrived.
  private func wait(for own: Incoming) throws {
    if Interruption.isDue { cancel(own) }
    guard !isAbandoned, own.cancellation?.seconds ?? 0 < Self.secondsAfterCancel else {
      throw DatabaseError(.lost)
    }
    if try transfer(for: own) { return }
    // Ctrl-C must not cancel a commit, but it does end the wait for a silent server.
    if Interruption.isRequested && own.silence.seconds > Self.secondsAfterCancel {
      // A server that is only busy would go on with the query.
      if Interruption.isDue { cancel(own) }
      throw DatabaseError(.lost)
    }
    guard own.silence.seconds > patience else { return }
    // The answer may have come while that was being asked.
    guard try isServerAtWork() || transfer(for: own) || Interruption.isDue else {
      throw DatabaseError(.lost)
    }
    own.silence = Stopwatch()
  }

  /// False if nothing has moved for a moment.
  private func transfer(for own: Incoming) throws -> Bool {
    let events = POLLIN | (library.flush(handle) == 1 ? POLLOUT : 0)
    // Sending can also read.
    guard library.isBusy(handle) == 1 || incoming == nil else { return true }
    var wanted = pollfd(fd: library.socket(handle), events: Int16(events), revents: 0)
    guard !isLost else { throw DatabaseError(.lost) }
    guard poll(&wanted, 1, 100) > 0 else { return false }
    own.silence = Stopwatch()
    try require(library.consumeInput(handle))
    return true
  }

  /// A request that is still on its way could strike a later statement, so the connection goes with it.
  private func cancel(_ own: Incoming) {
    guard own.cancellation == nil, let request = library.makeCancel(handle) else { return }
    own.cancellation = Stopwatch()
    let wasSent = try? Interruption.deferring {
      try Errand.run(for: Self.secondsAfterCancel) { [library] in
        var message = [CChar](repeating: 0, count: 256)
        defer { library.freeCancel(request) }
        return library.cancel(request, &message, Int32(message.count)) == 1
      }
    }
    if wasSent != true { abandon() }
  }

  private func require(_ result: Int32) throws {
    guard result == 1, !isAbandoned else { throw DatabaseError(.lost) }
  }
}
