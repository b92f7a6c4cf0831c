import StetDrafts
import StetStore

extension Command {
  static let batch: Command = Command(
    name: "batch", group: .finish,
    syntaxes: [
      Syntax(
        "batch N [pause MILLISECONDS]",
        "Have done save this outermost sandbox N rows to a transaction, so that it holds no lock for long. "
          + "Its rows must not depend on each other. If it stops, the parts before stay saved."),
      Syntax("batch off", "Have done save it whole again."),
    ],
    example: ["update recipe set prep_time_minutes = prep_time_minutes + 5", "batch 2", "done"]
  ) { session, arguments in
    var batching: Batching?
    if !arguments.take(keyword: "off") {
      let size = try session.number(&arguments)
      let pause = arguments.take(keyword: "pause") ? try session.number(&arguments) ?? -1 : nil
      batching = size.flatMap { Batching(size: $0, pauseMilliseconds: pause) }
      guard batching != nil else {
        throw arguments.misfit("it takes a number of rows from 1, and a pause of at most an hour")
      }
    }
    try arguments.end()
    try session.requireSandbox()
    // A runbook that is being reviewed must not take from its reviewer the promise of one whole save.
    guard session.floor == 0 || session.store.depth > session.floor + 1 else {
      return try session.say(
        "batch is left to the enclosing sandbox, which is saved whole unless you say batch there")
    }
    try session.store.setBatching(batching)
    try session.sayHowDoneSaves()
  }
}
