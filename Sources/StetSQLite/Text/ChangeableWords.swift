import StetSQL

extension ChangeableWords {
  static let sqlite: ChangeableWords = ChangeableWords(
    calls: [
      "random": { _ in "(0)" }, "randomblob": { _ in "x'00'" }, "readfile": { _ in "x'00'" },
      "changes": { _ in "(0)" },
      "total_changes": { _ in "(0)" },
    ],
    keywords: [
      "current_timestamp": { time in "datetime(\(time))" },
      "current_date": { time in "date(\(time))" }, "current_time": { time in "time(\(time))" },
    ],
    clockReaders: [
      "date": (0, false), "time": (0, false), "datetime": (0, false), "julianday": (0, false),
      "unixepoch": (0, false), "strftime": (1, false),
    ], strings: ["now"])
}
