/// The differences between two texts, as `diff -u` prints them.
func unifiedDiff(from old: [[UInt8]], to new: [[UInt8]], name: String) -> [String] {
  let context = 3
  let edits = editScript(from: old, to: new)
  var hunks: [Range<Int>] = []
  for index in edits.indices where edits[index].mark != " " {
    let around = max(index - context, 0)..<min(index + context + 1, edits.count)
    if let last = hunks.last, last.upperBound >= around.lowerBound {
      hunks[hunks.count - 1] = last.lowerBound..<around.upperBound
    } else {
      hunks.append(around)
    }
  }
  return ["--- \(name)", "+++ \(name) (replayed)"]
    + hunks.flatMap { hunk in
      let (first, lines) = (edits[hunk.lowerBound], edits[hunk])
      let (oldCount, newCount) = (lines.count { $0.mark != "+" }, lines.count { $0.mark != "-" })
      return ["@@ -\(first.old + 1),\(oldCount) +\(first.new + 1),\(newCount) @@"]
        + lines.map {
          $0.mark + String(decoding: $0.mark == "+" ? new[$0.new] : old[$0.old], as: UTF8.self)
        }
    }
}

/// Each line's mark, and the positions in both texts at which it stands.
func editScript<Element: Equatable>(from old: [Element], to new: [Element]) -> [(
  mark: String, old: Int, new: Int
)] {
  var (removed, inserted): (Set<Int>, Set<Int>) = ([], [])
  for change in new.difference(from: old) {
    switch change {
    case .remove(let offset, _, _): removed.insert(offset)
    case .insert(let offset, _, _): inserted.insert(offset)
    }
  }
  var edits: [(mark: String, old: Int, new: Int)] = []
  var (left, right) = (0, 0)
  while left < old.count || right < new.count {
    let mark = removed.contains(left) ? "-" : inserted.contains(right) ? "+" : " "
    edits.append((mark, left, right))
    if mark != "+" { left += 1 }
    if mark != "-" { right += 1 }
  }
  return edits
}
