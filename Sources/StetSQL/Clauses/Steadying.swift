import StetValues

/// The words of a dialect that give something else each time, and the constants that stand in for them.
package struct ChangeableWords: Sendable {
  /// What takes the place of a word or a call, given the time as a literal.
  package typealias StandIn = @Sendable (_ time: String) -> String

  /// With any arguments in parentheses.
  private let calls: [String: StandIn]
  /// With no parentheses, or with a precision in them.
  private let keywords: [String: StandIn]
  /// Functions that read the clock if they have only so many arguments, and take a time in its place.
  private let clockReaders: [String: (arguments: Int, isTimeFirst: Bool)]
  /// Strings that mean the clock where a time is expected.
  private let strings: Set<String>

  package init(
    calls: [String: StandIn], keywords: [String: StandIn],
    clockReaders: [String: (arguments: Int, isTimeFirst: Bool)], strings: Set<String>
  ) {
    self.calls = calls
    self.keywords = keywords
    self.clockReaders = clockReaders
    self.strings = strings
  }

  /// Nil if there is nothing to replace.
  package func steadying(_ tokens: SQLTokens, at moment: Moment) -> String? {
    let time = "'\(moment.roundedDown(to: Moment.second))'"
    var replacements: [Int: String] = [:]
    for index in tokens.indices where replacements[index] == nil {
      guard let word = tokens.name(at: index)?.lowercased() else { continue }
      if tokens[index].kind == .string, strings.contains(word) { replacements[index] = time }
      // In an INSERT, DEFAULT only leaves a column out.
      guard tokens[index].kind == .word, word != "default" || tokens.has("=", at: index - 1) else {
        continue
      }
      let arguments = tokens.has("(", at: index + 1) ? tokens.group(openingAt: index + 1) : nil
      guard arguments?.upperBound ?? 0 < tokens.count else { continue }

      let isQualified = tokens.has(".", at: index - 1) && index > 1
      if let standIn = arguments == nil
        ? (isQualified ? nil : keywords[word]) : calls[word] ?? keywords[word]
      {
        let start = isQualified ? index - 2 : index
        for part in start...(arguments?.upperBound ?? index) { replacements[part] = "" }
        replacements[index] = " \(standIn(time)) "
      } else if let arguments, let reader = clockReaders[word],
        (arguments.isEmpty ? 0 : tokens.items(in: arguments).count) == reader.arguments
      {
        let separator = arguments.isEmpty ? "" : ", "
        if reader.isTimeFirst {
          replacements[index + 1] = "(" + time + separator
        } else {
          replacements[arguments.upperBound] = separator + time + ")"
        }
      }
    }
    return replacements.isEmpty ? nil : tokens.replacing(replacements)
  }
}
