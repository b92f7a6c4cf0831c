import StetDrafts
import StetValues

/// One JSON-RPC 2.0 message from a client of the Model Context Protocol.
enum AgentMessage {
  case request(id: RequestID, method: String, parameters: JSONMembers)
  case cancellation(of: RequestID)
  /// Any other notification, or a response, neither of which is ever answered.
  case ignored
  case faulty(id: RequestID?, ProtocolFault)

  /// What one line holds.
  struct Line {
    let messages: [AgentMessage]
    /// Whether they came in an array, as one revision allows, and so are answered in one.
    var isBatch: Bool = false
  }

  static let mostBytes: Int = 4 << 20
  private static let mostInBatch: Int = 100

  static func line(_ bytes: [UInt8]) -> Line {
    var rules = JSONScanner.Rules()
    rules.requiresUnicode = true
    guard let document = JSONDocument(bytes, rules: rules) else {
      return Line(messages: [.faulty(id: nil, .notJSON)])
    }
    guard document.nodes[0].kind == .array else {
      return Line(messages: [AgentMessage(at: 0, in: document)])
    }
    let items = document.members(of: 0)
    guard (1...mostInBatch).contains(items.count) else {
      return Line(messages: [
        .faulty(id: nil, .notARequest("a batch has 1 to \(mostInBatch) messages"))
      ])
    }
    return Line(messages: items.map { AgentMessage(at: $0.value, in: document) }, isBatch: true)
  }

  private init(at node: Int, in document: JSONDocument) {
    guard let members = JSONMembers(at: node, in: document) else {
      self = .faulty(id: nil, .notARequest("it is not an object"))
      return
    }
    let id = members.id("id")
    if !members.has("method") && (members.has("result") || members.has("error")) {
      self = .ignored
      return
    }
    guard members.text("jsonrpc") == "2.0", let method = members.text("method") else {
      self = .faulty(id: id, .notARequest(#"it needs "jsonrpc":"2.0" and a method"#))
      return
    }
    guard members.has("id") else {
      let cancelled = method == "notifications/cancelled" ? members.object("params") : nil
      self = cancelled?.id("requestId").map { .cancellation(of: $0) } ?? .ignored
      return
    }
    guard let id else {
      self = .faulty(id: nil, .notARequest("its id is neither a string nor an integer"))
      return
    }
    self =
      members.object("params").map { .request(id: id, method: method, parameters: $0) }
      ?? .faulty(id: id, .badParameters("params must be an object"))
  }
}

enum RequestID: Hashable {
  case text(String)
  case integer(digits: [UInt8])

  var json: JSON {
    switch self {
    case .text(let text): JSON(text)
    case .integer(let digits): .digits(digits)
    }
  }
}

/// The members of a JSON object, by name.
struct JSONMembers {
  private let document: JSONDocument
  private var nodes: [[UInt8]: Int] = [:]

  fileprivate init?(at node: Int, in document: JSONDocument) {
    guard document.nodes[node].kind == .object else { return nil }
    self.document = document
    for member in document.members(of: node) {
      if let name = member.name { nodes[document.content(of: name)] = member.value }
    }
  }

  private init(noneIn document: JSONDocument) {
    self.document = document
  }

  func has(_ name: String) -> Bool { nodes[Array(name.utf8)] != nil }

  func text(_ name: String) -> String? {
    node(name, of: .string).map { String(decoding: document.content(of: $0), as: UTF8.self) }
  }

  /// One that is absent or null has no members. Nil if it is anything else but an object.
  func object(_ name: String) -> JSONMembers? {
    guard has(name), node(name, of: .null) == nil else { return JSONMembers(noneIn: document) }
    return node(name, of: .object).flatMap { JSONMembers(at: $0, in: document) }
  }

  fileprivate func id(_ name: String) -> RequestID? {
    text(name).map(RequestID.text)
      ?? node(name, of: .integer).map { .integer(digits: Array(document[$0])) }
  }

  private func node(_ name: String, of kind: JSONNode.Kind) -> Int? {
    nodes[Array(name.utf8)].flatMap { document.nodes[$0].kind == kind ? $0 : nil }
  }
}
