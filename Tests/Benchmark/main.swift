func runBenchmark(stet: String, parts wanted: ArraySlice<String>) throws {
  let workbench = try Workbench(stet: stet)
  let parts: [(name: String, run: () throws -> Void)] = [
    ("speed", workbench.compareSpeed), ("growth", workbench.measureGrowth),
    ("pending", workbench.measurePendingRows), ("size", workbench.compareSizes),
    ("terminal", workbench.measureTerminal),
    ("lock", workbench.measureLock), ("files", workbench.compareFormats),
    ("source", workbench.measureSecondDatabase), ("postgres", workbench.compareOnServer),
    ("history", workbench.measureSharedHistory), ("habits", workbench.measureHabits),
  ]
  for part in parts where wanted.isEmpty || wanted.contains(part.name) { try part.run() }
}

try runBenchmark(stet: CommandLine.arguments[1], parts: CommandLine.arguments.dropFirst(2))
