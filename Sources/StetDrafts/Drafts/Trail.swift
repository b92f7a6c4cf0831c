/// What has happened to the rows of a stack since some moment, for whoever keeps something derived from them.
package struct Trail: Sendable {
  private var commands: [[RowChange]] = []
  /// False if any row that the stack holds may have changed too.
  package private(set) var isComplete: Bool = true

  package init() {}

  package var isEmpty: Bool { isComplete && commands.isEmpty }
  package var changes: some Sequence<RowChange> { commands.joined().lazy.filter(\.isChange) }

  /// `changes` are what the stack returned for the event.
  package mutating func note(_ event: StackEvent, _ changes: [RowChange]) {
    switch event {
    case .rebase, .abandonStep, .rewind: loseTrack()
    default: if !changes.isEmpty { commands.append(changes) }
    }
  }

  package mutating func loseTrack() {
    isComplete = false
  }

  package mutating func append(_ later: Trail) {
    commands += later.commands
    isComplete = isComplete && later.isComplete
  }
}
