import StetDrafts
import StetValues

/// An object that is no row but holds the rows, as in `{"count": 2, "person": [{…}, {…}]}`.
struct JSONWrapper {
  /// The name of the member that is the rows.
  let member: [UInt8]
  let table: String
  /// If not, it must be the only list of objects.
  let isNamedForTable: Bool

  /// Looks at as much of a file as `start` has. Nil if that starts with an array, or with a row.
  init?(startingWith start: UnsafeBufferPointer<UInt8>, matcher: FieldMatcher, table: String) {
    var rules = JSONScanner.Rules()
    rules.forgivesSlips = true
    var scanner = JSONScanner(start, rules: rules)
    guard (try? scanner.opens(.object)) == true else { return nil }
    var lists: [[UInt8]] = []
    var name: [UInt8] = []
    var isFirst = true
    // What is cut off or malformed ends the search. The real pass reports true faults.
    while (try? scanner.hasMember(in: .object, isFirst: isFirst)) == true,
      (try? scanner.readName(into: &name)) != nil
    {
      isFirst = false
      guard matcher.index(of: name) == nil else { return nil }
      var ahead = scanner
      if (try? ahead.opens(.array)) == true, let next = try? ahead.peek(), "{]".utf8.contains(next)
      {
        lists.append(name)
      }
      guard (try? scanner.skipValue()) != nil else { break }
    }
    let named = lists.first { name in
      FieldMatcher.squeezing(String(decoding: name, as: UTF8.self)) == FieldMatcher.squeezing(table)
    }
    guard let member = named ?? lists.first else { return nil }
    self.member = member
    self.table = table
    isNamedForTable = named != nil
  }
}
