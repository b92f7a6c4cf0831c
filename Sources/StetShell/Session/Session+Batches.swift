import StetDrafts
import StetEngine
import StetStore
import StetValues

extension Session {
  func sayHowDoneSaves() throws {
    guard let batching = store.stack.drafts.first?.batching else {
      return try say("done will save this in one transaction", [("batch", JSON(Int?.none))])
    }
    let pause = batching.pauseMilliseconds.map { ", \($0) ms apart" } ?? ""
    try say(
      "done will save this in batches of \(counted(batching.size, "row"))\(pause)",
      [("batch", JSON(batching.size))])
  }

  /// Runs a batched save, which a signal must not end without a word of how far it has come.
  func showingProgress<Result>(_ save: () throws -> Result) throws -> Result {
    guard store.stack.top.batching != nil else { return try save() }
    store.onProgress = { [terminal] done, total in
      terminal?.report(progress: "saved \(done) of \(counted(total, "row"))")
    }
    defer { store.onProgress = nil }
    do {
      return try terminal == nil ? Interruption.catchingSignals(save) : save()
    } catch let stop as BatchStop {
      noteSave()
      var failure = Failure(stop.cause, in: self)
      let next =
        terminal != nil && scriptDepth == 0
        ? "those are still pending, for done or cancel"
        : "run the script again for those, if its condition leaves out the rows that are done"
      let words = "\(failure.cause)"
      // The cause's own advice is for a draft that is still open.
      let cause =
        terminal == nil && stop.cause is SaveStop ? String(words.prefix { $0 != ";" }) : words
      failure.cause = Refusal(.batchStopped(progress: stop.progress, cause: cause, next: next))
      throw failure
    }
  }
}
