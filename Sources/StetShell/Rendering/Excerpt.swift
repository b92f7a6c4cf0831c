import StetDrafts

/// The part of a long text that matters, with `…` where more was.
enum Excerpt {
  /// `text` is printable, and `offset` counts its bytes.
  static func of(_ text: [UInt8], around offset: Int, width: Int) -> String {
    let whole = String(decoding: text.prefix(width * 8), as: UTF8.self)
    if text.count <= width * 8 && DisplayWidth.of(whole) <= width { return whole }
    var start = max(min(offset, text.count) - width / 4, 0)
    while start > 0 && UTF8.isContinuation(text[start]) { start -= 1 }
    let rest = String(decoding: text[start...].prefix(width * 8), as: UTF8.self)
    return DisplayWidth.shortened((start > 0 ? "…" : "") + rest, to: width)
  }

  /// Each from just before the first place at which any two differ.
  static func ofDifference(among texts: [String], width: Int) -> [String] {
    let bytes = texts.map { Array($0.utf8) }
    let shared = zip(bytes, bytes.dropFirst()).filter { $0 != $1 }.map {
      zip($0, $1).prefix { $0 == $1 }.count
    }
    return bytes.map { of($0, around: shared.min() ?? 0, width: width) }
  }
}
