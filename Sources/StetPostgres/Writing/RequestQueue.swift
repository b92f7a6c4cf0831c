import StetDrafts
import StetEngine

/// An attempt's statements, which wait here and go out together until one's answer is needed.
final class RequestQueue {
  struct Item {
    let request: Request
    var onReply: (Reply) throws -> Void = { _ in }
    /// What to throw if it breaks a constraint, given the server's message.
    var rejection: ((_ message: String) throws -> Rejection)?
  }

  private(set) var hasSent: Bool = false
  /// The id of the transaction, once the attempt has finished.
  var receipt: Int64?
  private let server: Server
  private var settings: Settings { server.settings }
  private var opening: [Request] = []
  private var items: [Item] = []

  private static let mostItemsInTrip: Int = 4096

  /// They run under the connection's own settings, as defaults, checks and triggers do for the application.
  init(to server: Server) {
    self.server = server
  }

  /// For what must come before whatever is sent next.
  func open(with request: Request) {
    opening.append(request)
  }

  func add(_ item: Item) throws {
    items.append(item)
    if items.count >= Self.mostItemsInTrip { try flush() }
  }

  /// For a query, whose rows must be spelled as those of any other read.
  func addReading(_ item: Item) throws {
    items += settings.toSpelling.map { Item(request: $0) }
    items.append(item)
    items += settings.toOwn.map { Item(request: $0) }
    if items.count >= Self.mostItemsInTrip { try flush() }
  }

  /// COPY cannot share a round trip.
  func copy(_ item: Item, fill: (([UInt8]) throws -> Void) throws -> Void) throws {
    try send((opening + settings.toOwn).map { Item(request: $0) } + items)
    hasSent = true
    try take(server.copy(item.request, fill: fill), for: [item])
    try send(settings.toSpelling.map { Item(request: $0) })
  }

  /// It leaves the transaction ready to be read.
  func flush() throws {
    guard !items.isEmpty else { return }
    try send(
      (opening + settings.toOwn).map { Item(request: $0) } + items
        + settings.toSpelling.map { Item(request: $0) })
  }

  private func send(_ sent: [Item]) throws {
    guard !sent.isEmpty else { return }
    discard()
    hasSent = true
    try take(server.write(sent.map(\.request)), for: sent)
  }

  /// Lets go of what was not sent, and of all that its closures hold.
  func discard() {
    opening = []
    items = []
  }

  private func take(_ answer: Connection.Answer, for sent: [Item]) throws {
    for (item, reply) in zip(sent, answer.replies) { try item.onReply(reply) }
    guard let failure = answer.failure else { return }
    guard let error = failure as? DatabaseError, error.isConstraint else { throw failure }
    let failed = sent.dropFirst(answer.replies.count).first
    throw try failed?.rejection?(error.message)
      ?? Rejection.brokenRule(row: "a deferred rule", message: error.message)
  }
}
