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
  private let server: Server
  private let runsInOwnZone: Bool
  private var opening: [Request] = []
  private var items: [Item] = []

  private static let mostItemsInTrip: Int = 4096

  /// Triggers must run in the zone that they have for the application, while stet reads rows in UTC.
  init(to server: Server, runsInOwnZone: Bool) {
    self.server = server
    self.runsInOwnZone = runsInOwnZone && server.ownZone != nil
  }

  /// For what must come before whatever is sent next.
  func open(with request: Request) {
    opening.append(request)
  }

  func add(_ item: Item) throws {
    items.append(item)
    if items.count >= Self.mostItemsInTrip { try flush() }
  }

  /// For a statement that gives rows back, whose text must be that of any other read.
  func addInUTC(_ item: Item) throws {
    guard runsInOwnZone else { return try add(item) }
    items += [Item(request: Server.switchToUTC), item]
    try add(Item(request: Server.switchToOwnZone))
  }

  /// COPY cannot share a round trip.
  func copy(_ item: Item, fill: (([UInt8]) throws -> Void) throws -> Void) throws {
    items.insert(contentsOf: opening.map { Item(request: $0) }, at: 0)
    opening = []
    try flush()
    hasSent = true
    try take(server.copy(item.request, fill: fill), for: [item])
  }

  /// It leaves the transaction in UTC, ready to be read.
  func flush() throws {
    guard !items.isEmpty else { return }
    var sent = opening.map { Item(request: $0) } + items
    if runsInOwnZone {
      sent = [Item(request: Server.switchToOwnZone)] + sent + [Item(request: Server.switchToUTC)]
    }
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
