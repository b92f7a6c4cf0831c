/// The candidate that `name` is most likely a slip for, if any is close.
package func nearest(to name: String, among candidates: [String]) -> String? {
  guard name.utf8.count < 100 else { return nil }
  let typed = Array(name.lowercased())
  let scored = candidates.filter { $0.utf8.count < 100 }.map { candidate in
    let wanted = Array(candidate.lowercased())
    let isPrefix = typed.count >= 3 && wanted.starts(with: typed)
    return (name: candidate, edits: isPrefix ? 2 : typed.difference(from: wanted).count)
  }
  // A swapped or a wrong letter is two edits: one removed and one inserted.
  let allowed = typed.count < 3 ? 1 : typed.count < 8 ? 2 : 4
  return scored.filter { $0.edits <= allowed }.min { $0.edits < $1.edits }?.name
}
