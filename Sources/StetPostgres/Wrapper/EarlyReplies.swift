import StetEngine

/// The server's replies to the reads of one task, which were sent ahead of time along with those of others.
///
/// A task is ordinary code that reads one thing after another. It is broken off at the first read that has
/// no reply yet. Once every task has had its turn, those reads go out together, and the tasks start again.
/// So a thousand tasks take as many round trips as the longest of them would by itself.
final class EarlyReplies: EarlyAnswers {
  fileprivate struct Unanswered: Error {
    let requests: [Request]
  }

  /// A read that is repeated gets a reply of its own each time, since it may call `random()`.
  fileprivate var answers: [[Request]: [Connection.Answer]] = [:]
  private var usedCounts: [[Request]: Int] = [:]
  fileprivate var isCollecting: Bool = true

  /// Nil if the server must be asked.
  func replies(to requests: [Request]) throws -> [Reply]? {
    let used = usedCounts[requests, default: 0]
    guard let answer = answers[requests]?.dropFirst(used).first else {
      if isCollecting { throw Unanswered(requests: requests) }
      return nil
    }
    usedCounts[requests] = used + 1
    return try answer.get()
  }

  fileprivate func rewind() {
    usedCounts = [:]
  }
}

extension Server {
  /// A task whose reads differ from run to run would never come to an end.
  private static let mostRounds: Int = 24

  /// What a task throws is ignored. It will throw that again when it is run in earnest.
  func askAhead(for tasks: [() throws -> Void]) throws -> [EarlyReplies] {
    let all = tasks.map { _ in EarlyReplies() }
    var open = Array(tasks.indices)
    for _ in 0..<Self.mostRounds where !open.isEmpty {
      try Interruption.check()
      let questions = open.compactMap { place -> (place: Int, requests: [Request])? in
        all[place].rewind()
        do { try answering(from: all[place], tasks[place]) } catch {
          return (error as? EarlyReplies.Unanswered).map { (place, $0.requests) }
        }
        return nil
      }
      for (question, answer) in zip(questions, try answers(toEach: questions.map(\.requests))) {
        all[question.place].answers[question.requests, default: []].append(answer)
      }
      open = questions.map(\.place)
    }
    for replies in all {
      replies.rewind()
      replies.isCollecting = false
    }
    return all
  }

  func answering<Result>(from replies: EarlyReplies, _ body: () throws -> Result) rethrows -> Result
  {
    let outer = earlyAnswers
    earlyAnswers = replies
    defer { earlyAnswers = outer }
    return try body()
  }

  /// Each task may run several times, and must leave no trace until it returns.
  func sharingRoundTrips<Result>(_ tasks: [() throws -> Result]) throws -> [Result] {
    guard tasks.count > 1, earlyAnswers == nil, pendingCheck == nil else {
      return try tasks.map { try $0() }
    }
    let replies = try askAhead(for: tasks.map { task in { _ = try task() } })
    return try zip(tasks, replies).map { task, replies in try answering(from: replies, task) }
  }

  /// Up to the first that fails. The savepoint takes back the settings that a read has made.
  private func answers(toEach reads: [[Request]]) throws -> [Connection.Answer] {
    guard !reads.isEmpty else { return [] }
    let requests =
      [Request("SAVEPOINT ahead")] + reads.flatMap { $0 + [Request("ROLLBACK TO ahead")] }
    let whole = try answer(to: requests)
    var rest = whole.replies.dropFirst()
    var answers: [Connection.Answer] = []
    for read in reads {
      guard rest.count >= read.count else { break }
      answers.append(Connection.Answer(replies: Array(rest.prefix(read.count))))
      rest = rest.dropFirst(read.count + 1)
    }
    guard let failure = whole.failure else { return answers }
    guard (failure as? DatabaseError)?.sqlState != nil else { throw failure }
    return answers + [Connection.Answer(failure: failure)]
  }
}
