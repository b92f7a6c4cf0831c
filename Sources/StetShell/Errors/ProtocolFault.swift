/// What is wrong with a message from an agent's client, with JSON-RPC's code for that.
enum ProtocolFault: Error, CustomStringConvertible {
  case notJSON
  case tooLarge(limit: Int)
  case notARequest(String)
  case noSuchMethod(String)
  case noSuchTool(String)
  case badParameters(String)

  var code: Int {
    switch self {
    case .notJSON: -32700
    case .tooLarge, .notARequest: -32600
    case .noSuchMethod: -32601
    case .noSuchTool, .badParameters: -32602
    }
  }

  var description: String {
    switch self {
    case .notJSON: "the line is not JSON in UTF-8; send one message to a line"
    case .tooLarge(let limit):
      "the message is past the limit of \(limit >> 20) MiB; send the commands in several calls"
    case .notARequest(let cause): "the message is not a JSON-RPC request: \(cause)"
    case .noSuchMethod(let name):
      "there is no method \(name.prefix(80)); stet has initialize, ping, tools/list and tools/call"
    case .noSuchTool(let name): "there is no tool \(name.prefix(80)); stet has run and propose"
    case .badParameters(let cause): cause
    }
  }
}
