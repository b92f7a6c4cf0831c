import StetDrafts
import StetEngine
import StetExchange
import Synchronization

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Reads a client's messages on a thread of its own, so that it can cancel a request that is being worked on.
final class AgentInbox: Sendable {
  private struct State {
    /// How many requests with each id have yet to be answered.
    var waiting: [RequestID: Int] = [:]
    var cancelled: Set<RequestID> = []
    var running: RequestID?
  }

  private let state: Mutex<State> = Mutex(State())

  /// Hands `body` each line of standard input, until that ends.
  func forEachLine(_ body: (AgentMessage.Line) throws -> Void) throws {
    try Conveyor<AgentMessage.Line>.run(making: read) { line in
      try body(line)
      return true
    }
  }

  /// Nil if the client cancels the request, which then wants no answer.
  func working<Result>(on id: RequestID, _ body: () -> Result) -> Result? {
    let isWanted = state.withLock { state in
      state.running = id
      return !state.cancelled.contains(id)
    }
    let result = isWanted ? body() : nil
    let isCancelled = state.withLock { state in
      state.running = nil
      state.waiting[id] = state.waiting[id].flatMap { $0 > 1 ? $0 - 1 : nil }
      Interruption.isRequested = false
      return state.cancelled.remove(id) != nil
    }
    return isCancelled ? nil : result
  }

  private func read(send: Conveyor<AgentMessage.Line>.Sender) throws {
    var block = [UInt8](repeating: 0, count: 64 << 10)
    // Nil for the rest of a line that is too long, which has had its answer.
    var line: [UInt8]? = []
    while true {
      let count = block.withUnsafeMutableBufferPointer { readSome(into: $0, from: STDIN_FILENO) }
      if count < 0 && errno == EINTR { continue }
      let pieces = block[..<max(count, 0)].split(
        separator: UInt8(ascii: "\n"), omittingEmptySubsequences: false)
      for (index, piece) in pieces.enumerated() {
        line? += piece
        if line?.count ?? 0 > AgentMessage.mostBytes {
          line = nil
          let refusal = AgentMessage.faulty(id: nil, .tooLarge(limit: AgentMessage.mostBytes))
          guard try send(AgentMessage.Line(messages: [refusal])) else { return }
        }
        guard index < pieces.count - 1 || count <= 0 else { continue }
        if let whole = line, whole.contains(where: { $0 > 32 }) {
          guard try send(noting(AgentMessage.line(whole))) else { return }
        }
        line = []
      }
      guard count > 0 else { return }
    }
  }

  private func noting(_ line: AgentMessage.Line) -> AgentMessage.Line {
    for message in line.messages {
      switch message {
      case .request(let id, _, _): state.withLock { $0.waiting[id, default: 0] += 1 }
      case .cancellation(let id):
        state.withLock { state in
          if state.waiting[id] != nil { state.cancelled.insert(id) }
          if state.running == id { Interruption.isRequested = true }
        }
      case .ignored, .faulty: break
      }
    }
    return line
  }
}
