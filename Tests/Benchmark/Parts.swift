import Foundation
import Synchronization

/// Each part prints one Markdown table.
extension Workbench {
  func compareSpeed() throws {
    heading("Job", "stet", "sqlite3", "Ratio", "Peak memory")
    let jobs: [Job] = [
      .showOne, .listAll, .bulkUpdate(100_000), .separateSaves(1000), .nestedEdits(10_000),
      .nestedEdits(10_000, isScattered: false),
      .importing(100_000), .cascade(100_000), .find("item 77777"), .find("777777"),
    ]
    for job in jobs {
      try prepare(job)
      let pairs = try (0..<(job.size == 1 ? 201 : 21)).map { _ in
        (stet: try time(job, withStet: true), other: try time(job, withStet: false))
      }
      row(job.name, pairs, memory: try memory(job))
    }
  }

  func measureGrowth() throws {
    heading("Ten times the work of", "Time", "Memory")
    let jobs: [(Job, Job)] = [
      (.bulkUpdate(100_000), .bulkUpdate(1_000_000)),
      (.separateSaves(1000), .separateSaves(10_000)),
      (.nestedEdits(10_000), .nestedEdits(100_000)), (.importing(100_000), .importing(1_000_000)),
      (.cascade(99_999), .cascade(999_990)),
    ]
    for (small, large) in jobs {
      let costs = try [small, large].map { job in
        try prepare(job)
        return (time: try median(of: 3) { try time(job, withStet: true) }, memory: try memory(job))
      }
      row(
        small.name, ratio(costs[1].time / costs[0].time), ratio(costs[1].memory / costs[0].memory))
    }
  }

  func measurePendingRows() throws {
    let sizes = [1000, 10_000, 100_000]
    heading("With every row pending", "1000 rows", "Ten times", "Ten times again")
    for job in PendingJob.all {
      let times = try sizes.map { size in
        try run(["rm", "-f", "pending.db"], input: "")
        try run(
          ["sqlite3", "pending.db"],
          input: "CREATE TEMP VIEW n(i) AS SELECT * FROM generate_series(1, \(size)); \(job.schema)"
        )
        return try median(of: 5) {
          try reset(to: "pending.db")
          return try run([stet, database], input: job.script)
        }
      }
      row(job.name, duration(times[0]), ratio(times[1] / times[0]), ratio(times[2] / times[1]))
    }
    try reset(to: original())
  }

  func compareSizes() throws {
    heading("Database", "Start and exit", "Then each edit, set, show, done")
    let count = 500
    let edits = (1...count).map { "edit item \($0 * 2)\nset qty 777\nshow\ndone\n" }.joined()
    let sizes = [(1000, 0), (10_000_000, 0), (1000, 499)]
    // The sizes take turns, so that a slow spell of the machine falls on all of them.
    let rounds = try (0..<7).map { _ in
      try sizes.map { rows, otherTables in
        try reset(to: original(rows: rows, otherTables: otherTables))
        let total = try run([stet, database], input: edits)
        let start = try median(of: 21) { try run([stet, database], input: "") }
        return (start: start, edit: (total - start) / Double(count))
      }
    }
    for (index, (rows, otherTables)) in sizes.enumerated() {
      row(
        "\(rows) rows, \(otherTables + 1) table\(otherTables > 0 ? "s" : "")",
        duration(median(rounds.map { $0[index].start })),
        duration(median(rounds.map { $0[index].edit })))
    }
    try reset(to: original())
  }

  func measureTerminal() throws {
    heading("Rows pending in the parent", "edit, set, done at a terminal")
    for pending in [0, 100_000] {
      try reset(to: original())
      let terminal = try PseudoTerminal([database], program: stet)
      try terminal.wait(for: "item> ")
      // One row stands for none, so that both runs keep a recovery record from the start.
      try terminal.enter("edit where id <= \(max(pending, 1))", until: "]> ")
      try terminal.enter("set qty := qty + 1", until: "*]> ")
      var id = 500_000
      let seconds = try median(of: 101) {
        id += 1
        return try ContinuousClock().measure {
          try terminal.enter("edit \(id)", until: "[\(id)]> ")
          try terminal.enter("set qty 777", until: "[\(id)*]> ")
          try terminal.enter("done", until: "*]> ")
        } / .seconds(1)
      }
      row("\(pending)", duration(seconds))
    }
  }

  func measureLock() throws {
    heading("Updating 100000 rows", "Write lock held")
    for withStet in [true, false] {
      let job = Job.bulkUpdate(100_000)
      let seconds = try median(of: 7) {
        try reset(to: original())
        return try timeWriteLock {
          try run(
            [withStet ? stet : "sqlite3", database],
            input: withStet ? job.stetScript : job.sqliteScript)
        }
      }
      row(withStet ? "stet" : "sqlite3", duration(seconds))
    }
  }

  /// Watches the byte that SQLite locks for writing, without taking any lock itself.
  private func timeWriteLock(during body: () throws -> Void) throws -> Double {
    let descriptor = open(database, O_RDONLY | O_CLOEXEC)
    defer { close(descriptor) }
    let state = Mutex<(isOver: Bool, held: Duration)>((false, .zero))
    let ended = DispatchSemaphore(value: 0)
    Thread.detachNewThread {
      while !state.withLock(\.isOver) {
        var probe = flock()
        (probe.l_type, probe.l_start, probe.l_len) = (Int16(F_RDLCK), 0x4000_0001, 1)
        _ = fcntl(descriptor, F_GETLK, &probe)
        let nap = ContinuousClock().measure { usleep(200) }
        if probe.l_type != F_UNLCK { state.withLock { $0.held += nap } }
      }
      ended.signal()
    }
    try body()
    state.withLock { $0.isOver = true }
    ended.wait()
    return state.withLock(\.held) / .seconds(1)
  }

  func row(
    _ name: String, _ pairs: [(stet: Double, other: Double)], memory: Double, more: String...
  ) {
    let cells = [
      name, duration(median(pairs.map(\.stet))), duration(median(pairs.map(\.other))),
      ratio(median(pairs.map { $0.stet / $0.other })), String(format: "%.0f MB", memory),
    ]
    row((cells + more).joined(separator: " | "))
  }

  func heading(_ titles: String...) {
    print("\n| \(titles.joined(separator: " | ")) |\n|\(titles.map { _ in "---|" }.joined())")
  }

  func row(_ cells: String...) {
    print("| \(cells.joined(separator: " | ")) |")
    fflush(nil)
  }

  func duration(_ seconds: Double) -> String {
    String(format: seconds < 0.01 ? "%.2f ms" : "%.0f ms", seconds * 1000)
  }

  func ratio(_ value: Double) -> String {
    String(format: "%.2f×", value)
  }
}
