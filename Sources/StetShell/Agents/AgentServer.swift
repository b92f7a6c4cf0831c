import StetDrafts

/// `stet --mcp`: the Model Context Protocol over standard input and output, one message to a line.
///
/// It has the revisions that begin with `initialize`. Later ones want each request to stand alone, and
/// sandboxes last between calls. Their clients fall back to these when `server/discover` is unknown.
final class AgentServer {
  private let tools: AgentTools
  private let inbox: AgentInbox = AgentInbox()
  private let sink: any OutputSink

  /// The newest first.
  private static let revisions: [String] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"]

  /// It takes over the session's output, so that nothing but the protocol reaches that.
  init(_ session: Session) {
    sink = session.output.sink
    tools = AgentTools(session)
  }

  func serve() throws {
    try inbox.forEachLine { line in
      guard let answer = answer(to: line) else { return }
      var bytes: [UInt8] = []
      answer.append(to: &bytes)
      bytes.append(UInt8(ascii: "\n"))
      try bytes.withUnsafeBufferPointer(sink.write)
    }
  }

  func answer(to line: AgentMessage.Line) -> JSON? {
    let answers = line.messages.compactMap(answer(to:))
    return line.isBatch && !answers.isEmpty ? .list(answers) : answers.first
  }

  private func answer(to message: AgentMessage) -> JSON? {
    switch message {
    case .ignored, .cancellation: nil
    case .faulty(let id, let fault): Self.response(to: id, .failure(fault))
    case .request(let id, let method, let parameters):
      inbox.working(on: id) { Self.response(to: id, outcome(of: method, with: parameters)) }
    }
  }

  private static func response(to id: RequestID?, _ outcome: Result<JSON.Members, ProtocolFault>)
    -> JSON
  {
    let head: JSON.Members = [("jsonrpc", JSON("2.0")), ("id", id?.json ?? .value(.null))]
    switch outcome {
    case .success(let result): return .object(head + [("result", .object(result))])
    case .failure(let fault):
      let error: JSON.Members = [("code", JSON(fault.code)), ("message", JSON(fault.description))]
      return .object(head + [("error", .object(error))])
    }
  }

  private func outcome(of method: String, with parameters: JSONMembers) -> Result<
    JSON.Members, ProtocolFault
  > {
    switch method {
    case "initialize": .success(Self.greeting(for: parameters.text("protocolVersion")))
    case "ping": .success([])
    case "tools/list": .success([("tools", .list(AgentTool.allCases.map(\.definition)))])
    case "tools/call": call(parameters)
    default: .failure(.noSuchMethod(method))
    }
  }

  private static func greeting(for wanted: String?) -> JSON.Members {
    [
      ("protocolVersion", JSON(revisions.first { $0 == wanted } ?? revisions[0])),
      ("capabilities", .object([("tools", .object([]))])),
      ("serverInfo", .object([("name", JSON("stet")), ("version", JSON(About.version))])),
      ("instructions", JSON(AgentTool.instructions)),
    ]
  }

  private func call(_ parameters: JSONMembers) -> Result<JSON.Members, ProtocolFault> {
    guard let name = parameters.text("name"), let arguments = parameters.object("arguments") else {
      return .failure(.badParameters("tools/call takes a name, and an object of arguments"))
    }
    guard let tool = AgentTool(rawValue: name) else { return .failure(.noSuchTool(name)) }
    let (text, isError) = tools.call(tool, with: arguments.text(tool.argument.name))
    let content = JSON.object([("type", JSON("text")), ("text", JSON(text))])
    return .success([("content", .list([content])), ("isError", .flag(isError))])
  }
}
