import StetDrafts

/// Decides whether a column holds dates, and in which form. Values outweigh the declaration.
package struct DateEvidence {
  let name: ColumnName
  let type: String
  /// `blob` for a column that may hold text or numbers alike.
  let affinity: Affinity
  private let defaultForm: DateForm?
  private let hasNumberDefault: Bool
  let readsClock: Bool

  /// What a sample holds, sorted by what it could be.
  private struct Census {
    var numbers: [Value] = []
    var styles: [DateStyle: Int] = [:]
    var otherCount: Int = 0
    /// Whether any value is a number that stands for "never".
    var hasNeverNumber: Bool = false

    var dateCount: Int { styles.values.reduce(0, +) }
    var isEmpty: Bool { numbers.isEmpty && styles.isEmpty && otherCount == 0 }

    /// A tie goes to the finer style, and never depends on the dictionary's order.
    var commonestStyle: DateStyle? {
      styles.max {
        ($0.value, -$0.key.resolution, $0.key.description)
          < ($1.value, -$1.key.resolution, $1.key.description)
      }?.key
    }
  }

  /// `type` is the declared type in upper case.
  init(name: ColumnName, type: String, affinity: Affinity, defaultSQL: String?) {
    (self.name, self.type, self.affinity) = (name, type, affinity)
    defaultForm = defaultSQL.flatMap(DefaultEvidence.form(of:))
    hasNumberDefault = defaultSQL.map(DefaultEvidence.isNumber) ?? false
    readsClock = defaultForm != nil && defaultSQL.flatMap(DefaultEvidence.text(of:)) == nil
  }

  private var hasDateType: Bool {
    type.hasPrefix("DATE") || type.holds("TIMESTAMP") || type.holds("DATETIME")
  }

  private var isExpected: Bool { hasDateType || defaultForm != nil || name.meansDate }
  private var isNamedByCoreData: Bool { type == "TIMESTAMP" && name.isCoreDatas }
  var isDayOnly: Bool { hasDateType ? type == "DATE" : name.meansDayOnly }
  package var hasTellingDefault: Bool { defaultForm != nil }

  func form(sample: () throws -> Sample) rethrows -> DateForm? {
    let isExpected = isExpected
    guard isExpected || !affinity.isNumeric || name.allowsDate,
      let census = census(
        of: try sample(), readsDigits: isExpected || name.allowsDate, takesOthers: isExpected),
      isExpected || name.allowsDate || census.numbers.isEmpty
    else { return nil }
    return onDefaultsClock(form(of: census, isExpected: isExpected))
  }

  /// The form of a column that was not taken for one of dates, now that a date is typed for it.
  package func formOnceTyped(sample: Sample) -> DateForm? {
    guard !name.endsInQuantity,
      let census = census(of: sample, readsDigits: true, takesOthers: true)
    else { return nil }
    if type == "TIME", census.numbers.isEmpty, census.styles.isEmpty {
      return DateForm(.foreignText)
    }
    if census.isEmpty { return nil }
    guard census.otherCount == 0, census.numbers.isEmpty || census.styles.isEmpty else {
      let hasDigits = sample.mostlySatisfies { Value($0).mention.contains(where: \.isNumber) }
      return !affinity.isNumeric && (name.meansDate || (name.allowsDate && hasDigits))
        ? DateForm(.foreignText) : nil
    }
    if let form = form(of: census, isExpected: false) { return form }
    guard !census.numbers.isEmpty, affinity != .text else { return nil }
    let units = UnitEvidence(numbers: census.numbers, name: name).units(mayCountDays: false)
    return units.isEmpty ? nil : DateForm(.undecided(Readings(units, example: census.numbers[0])))
  }

  /// The form in a unit that something else has established.
  func form(in unit: TimeUnit, sample: Sample) -> DateForm {
    let numbers = census(of: sample, readsDigits: true, takesOthers: true)?.numbers ?? []
    return onDefaultsClock(form(in: unit, holding: numbers)) ?? DateForm(unit, affinity: affinity)
  }

  /// The form of a column that is declared to hold text.
  func textForm(sample: Sample) -> DateForm {
    let style = census(of: sample, readsDigits: true, takesOthers: true)?.commonestStyle
    let usual = defaultForm?.style ?? DateStyle(precision: isDayOnly ? .day : .second)
    return DateForm(
      style.map { .text($0) } ?? .presumedText(usual), isLocal: defaultForm?.isLocal == true)
  }

  /// Whether nothing but NULL and "never" is there to tell its form.
  package func lacksValues(in sample: Sample) -> Bool {
    sample.allSatisfy { $0.isNull || $0.meansNever }
  }

  /// Nil at the first value that is no date, unless it `takesOthers`.
  private func census(of sample: Sample, readsDigits: Bool, takesOthers: Bool) -> Census? {
    var census = Census()
    let isWhole = sample.allSatisfy { cell in
      switch cell {
      case .null, .unsavedKey: break
      case .integer where cell.meansNever, .real where cell.meansNever: census.hasNeverNumber = true
      case .integer, .real: census.numbers.append(Value(cell))
      case .text where cell.meansNever: break
      case .text(let text):
        if let date = WrittenDate(text) ?? (readsDigits ? Self.compactDate(text) : nil) {
          census.styles[date.style, default: 0] += 1
        } else if readsDigits, affinity == .text, text.count > 8, let number = Value(digits: text) {
          census.numbers.append(number)
        } else {
          census.otherCount += 1
        }
      case .blob: census.otherCount += 1
      }
      return takesOthers || census.otherCount == 0
    }
    return isWhole ? census : nil
  }

  private static func compactDate(_ text: UnsafeBufferPointer<UInt8>) -> WrittenDate? {
    WrittenDate(text, isCompact: true).flatMap {
      (1900...2199).contains($0.moment.calendarDay.year) ? $0 : nil
    }
  }

  private func form(of census: Census, isExpected: Bool) -> DateForm? {
    guard !census.isEmpty else { return presumedForm(hasNeverNumber: census.hasNeverNumber) }
    let (numbers, otherCount) = (census.numbers, census.otherCount)
    if census.dateCount >= max(numbers.count, otherCount), let style = census.commonestStyle {
      return isExpected || numbers.count + otherCount == 0 ? DateForm(.text(style)) : nil
    }
    if otherCount > numbers.count { return hasDateType ? DateForm(.foreignText) : nil }
    let evidence = UnitEvidence(numbers: numbers, name: name)
    guard isExpected && affinity != .text else {
      return evidence.unmistakableUnit.map { form(in: $0, holding: numbers) }
    }
    if isNamedByCoreData && numbers.contains(where: { $0.size < 1.2e9 }) { return .coreData }
    let units = evidence.units(mayCountDays: hasDateType || name.mayCountDays)
    if units.count == 1 { return form(in: units[0], holding: numbers) }
    if let unit = defaultForm?.unit, units.isEmpty || units.contains(unit) {
      return units.isEmpty ? defaultForm : form(in: unit, holding: numbers)
    }
    // Read from 2001, the births of the 1990s would all be those of infants.
    if name.meansBirth, units.first == .unixSeconds {
      return form(in: .unixSeconds, holding: numbers)
    }
    return DateForm(.undecided(Readings(units, example: numbers.max { $0.size < $1.size })))
  }

  private func presumedForm(hasNeverNumber: Bool) -> DateForm? {
    if let defaultForm {
      guard affinity == .text, let unit = defaultForm.unit else { return defaultForm }
      return unit.isCompact ? DateForm(unit, affinity: .text) : nil
    }
    guard isExpected else { return nil }
    let holdsText = hasDateType ? affinity != .integer && affinity != .real : !affinity.isNumeric
    let suggestsNumbers = affinity != .text && (hasNeverNumber || hasNumberDefault)
    guard holdsText, !isNamedByCoreData, !suggestsNumbers else {
      return DateForm(name.unit.map { .count($0) } ?? .undecided(Readings()))
    }
    return DateForm(.presumedText(DateStyle(precision: isDayOnly ? .day : .second)))
  }

  private func form(in unit: TimeUnit, holding numbers: [Value]) -> DateForm {
    let hasFractions = numbers.contains { $0.size != $0.size.rounded() }
    if unit == .oleDays, isDayOnly, !hasFractions, affinity != .text {
      return DateForm(.count(unit))
    }
    return DateForm(unit, affinity: affinity, hasFractions: hasFractions)
  }

  /// Text that names its zone is on no other clock, whatever the default reads.
  private func onDefaultsClock(_ form: DateForm?) -> DateForm? {
    form.map {
      DateForm(
        $0.storage, isLocal: defaultForm?.isLocal == true && $0.style?.suffix.isEmpty != false)
    }
  }
}

extension Cell {
  /// Whether it is one of the values that applications store where there is no date.
  package var meansNever: Bool {
    switch self {
    case .integer(let number):
      number == 0 || number == -1 || number == .max || number == 3_155_378_975_999_999_999
    case .real(let number): number == 0
    case .text(let text): text.isEmpty || text.starts(with: "0000-00-00".utf8)
    default: false
    }
  }
}
