/// Reads the input as a line from an agent's client. An id that comes back must be JSON on one line.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ start: UnsafePointer<UInt8>, _ count: Int) -> CInt {
  for message in AgentMessage.line(Array(UnsafeBufferPointer(start: start, count: count))).messages
  {
    var answer: JSON.Members = []
    switch message {
    case .request(let id, let method, let parameters):
      let commands = parameters.object("arguments")?.text("commands")
      answer = [("id", id.json), (method, JSON(commands)), ("name", JSON(parameters.text("name")))]
    case .cancellation(let id): answer = [("id", id.json)]
    case .faulty(let id, let fault):
      answer = [("id", id?.json ?? .value(.null)), ("message", JSON(fault.description))]
    case .ignored: break
    }
    var bytes: [UInt8] = []
    JSON.object(answer).append(to: &bytes)
    precondition(!bytes.contains(UInt8(ascii: "\n")) && JSONDocument(bytes) != nil)
  }
  return 0
}
