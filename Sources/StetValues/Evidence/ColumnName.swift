/// What a column's name suggests about its values.
package struct ColumnName {
  private static let dateEndings: Set<String> = [
    "at", "date", "datetime", "timestamp", "ts", "epoch", "mtime", "ctime", "atime", "dob",
    "birthdate", "unixtime",
  ]
  private static let eventWords: Set<String> = [
    "time", "created", "creation", "updated", "modified", "deleted", "added", "changed", "expires",
    "expiry", "expiration", "published", "started", "finished", "ended", "sent", "received", "due",
    "seen", "login", "visited", "accessed", "since", "until", "when", "born", "birthday", "last",
    "deadline", "start", "end", "on", "jd", "julian", "day", "stamp", "dt", "utc",
  ]
  private static let quantityEndings: Set<String> = [
    "id", "by", "key", "count", "number", "no", "size", "bytes", "total", "amount", "price", "year",
    "years", "months", "days", "hours", "minutes", "duration", "elapsed", "offset", "zone",
    "format", "version", "ip", "phone", "hash", "balance", "pos", "position", "address",
  ]
  private static let units: [String: TimeUnit] = [
    "ms": .unixMilliseconds, "millis": .unixMilliseconds, "milliseconds": .unixMilliseconds,
    "us": .unixMicroseconds, "usec": .unixMicroseconds, "micros": .unixMicroseconds,
    "microseconds": .unixMicroseconds, "s": .unixSeconds, "sec": .unixSeconds,
    "secs": .unixSeconds, "seconds": .unixSeconds, "unix": .unixSeconds, "ns": .unixNanoseconds,
    "nanos": .unixNanoseconds, "ticks": .ticks,
  ]

  /// The lower-case words of `created_at`, `createdAt` or `Created At`, without a last unit.
  private(set) var words: [String]
  /// The unit that ends a name such as `created_at_ms`.
  let unit: TimeUnit?
  /// In upper case.
  let spelling: String
  let isCoreDatas: Bool

  init(_ name: String) {
    spelling = name.uppercased()
    isCoreDatas = name.hasPrefix("Z") && name == spelling
    var spaced = ""
    var previous: Character = " "
    for character in name {
      if character.isUppercase && previous.isLowercase { spaced.append(" ") }
      spaced.append(character.isLetter ? character : " ")
      previous = character
    }
    words = spaced.lowercased().split(separator: " ").map(String.init)
    unit = words.last.flatMap { Self.units[$0] }
    if unit != nil { words.removeLast() }
  }

  /// Whether the name is enough to take the column for dates: `created_at`, `date_of_birth`.
  var meansDate: Bool {
    guard let first = words.first, let last = words.last, !endsInQuantity else { return false }
    if last == "epoch" && words.count == 1 && unit == nil { return false }
    return Self.dateEndings.contains(last) || words.starts(with: ["date", "of"])
      || (["date", "timestamp"].contains(first) && Self.eventWords.contains(last))
  }

  /// Whether the name would suit a date, but also a duration or a flag: `time`, `deleted`.
  package var allowsDate: Bool {
    !endsInQuantity
      && words.contains {
        Self.eventWords.contains($0) || Self.dateEndings.contains($0) || $0.hasSuffix("time")
          || $0.hasSuffix("date")
      }
  }

  var meansDayOnly: Bool { words.contains("date") || words == ["dob"] || words == ["birthdate"] }

  /// Whether a small number in it is a day, rather than the seconds since some start.
  var mayCountDays: Bool { meansDayOnly || has("created", "updated", "modified") }

  var meansBirth: Bool { has("birth", "birthday", "birthdate", "born", "dob") }
  var looksAhead: Bool { has("expires", "expiry", "expiration", "due", "until", "end", "ends") }

  var meansFlag: Bool {
    ["is", "has", "can"].contains(words.first)
      || has("flag", "enabled", "disabled", "active", "deleted", "visible", "hidden", "ok")
  }

  var meansKey: Bool { words.last == "id" }
  var mentionsUUID: Bool { spelling.holds("UUID") || spelling.holds("GUID") }

  private func has(_ wanted: String...) -> Bool { words.contains(where: wanted.contains) }

  var endsInQuantity: Bool {
    if words.count > 2 && words.suffix(2) == ["to", "date"] { return true }
    return words.last.map(Self.quantityEndings.contains) ?? false
  }
}
