import StetDrafts

/// What the other date columns of a table or a file tell of one whose own evidence leaves a doubt.
package struct SiblingEvidence {
  private let siblings: [(type: String, form: DateForm)]

  /// Only those count that have values or a default to go by.
  package init(_ columns: [(evidence: ColumnEvidence, form: DateForm)]) {
    siblings = columns.filter { evidence, form in
      guard !form.isPresumed else { return evidence.dates.hasTellingDefault }
      return form.readings.map { !$0.units.isEmpty } ?? (form.storage != .foreignText)
    }.map { ($0.type, $1) }
    isLocal = Set(columns.filter(\.evidence.dates.readsClock).map(\.form.isLocal)) == [true]
  }

  /// Whether a sibling's default reads the local clock, and none reads another.
  package let isLocal: Bool

  /// Nil if they add nothing. `form` is nil for a column that has no values and was not taken for dates.
  package func settle(_ form: DateForm?, of column: DateEvidence) -> DateForm? {
    guard let readings = form?.readings, let example = readings.example else {
      return lend(to: column, wantingNumbers: form?.holdsNumbers ?? column.affinity.isNumeric)
    }
    let epochs = siblings.compactMap(\.form.unit).filter { !$0.isCompact }.map(\.epoch)
    let units = readings.units.filter { epochs.contains($0.epoch) }
    // A reading that puts the rows before 1990 is as likely to be of numbers that are no such times at all.
    guard units.count == 1, units[0].moment(of: example)?.calendarDay.year ?? 0 >= 1990 else {
      return nil
    }
    return DateForm(
      units[0], affinity: column.affinity, hasFractions: example.size != example.size.rounded())
  }

  private func lend(to column: DateEvidence, wantingNumbers: Bool) -> DateForm? {
    let suitable = siblings.filter { type, form in
      guard let style = form.style else {
        // Numbers in a DATETIME column say nothing of a TEXT one.
        return form.holdsNumbers
          ? (wantingNumbers || (type == column.type && column.affinity != .text))
            && (column.isDayOnly || form.resolution < Moment.day * 1000)
          : column.affinity == .text
      }
      return !wantingNumbers && column.isDayOnly == (style.precision == .day)
    }
    let alike = suitable.filter { $0.type == column.type }
    let forms = (alike.isEmpty ? suitable : alike).map(\.form)
    guard let first = forms.first else { return nil }
    let styles = Set(forms.map(\.style))
    guard styles == [nil] else {
      // Some libraries leave out a fraction's last zeros, so the precision alone may differ.
      guard let style = styles.compactMap(\.self).max(by: { $0.resolution < $1.resolution }),
        styles.allSatisfy({
          $0?.separator == style.separator && $0?.suffix == style.suffix
            && $0?.isCompact == style.isCompact
        })
      else { return nil }
      return DateForm(.presumedText(style), isLocal: first.isLocal)
    }
    let decided = Set(forms.compactMap(\.unit))
    guard decided.count == 1, let lender = forms.first(where: { $0.unit != nil }) else {
      let units = Array(decided) + forms.flatMap { $0.readings?.units ?? [] }
      return column.affinity == .text ? nil : DateForm(.undecided(Readings(units)))
    }
    return lender.storage == .measure(.unixSeconds) && column.affinity == .integer
      ? DateForm(.count(.unixSeconds)) : lender
  }
}
