import StetDrafts

/// Works out one column's form from its values, default, type and name.
package struct ColumnEvidence {
  package let name: ColumnName
  /// The declared type, in upper case.
  let type: String
  let affinity: Affinity
  let defaultSQL: String?
  /// Whether it is part of a primary or a foreign key.
  package var isKey: Bool = false
  /// Whether a CHECK reads it as JSON, and so already says what it may hold.
  package var isRuledAsJSON: Bool = false

  /// Declared types that have numeric affinity and mean it, unlike `STRING`, `UUID` or `JSON`.
  private static let numberTypes: [String] = ["NUM", "DEC", "MONEY", "CURRENCY", "SERIAL", "YEAR"]
  private static let textTypes: [String] = ["STR", "UUID", "GUID", "JSON", "ENUM"]

  package init(name: String, declaredType: String, affinity: Affinity, defaultSQL: String?) {
    (self.name, type) = (ColumnName(name), declaredType.uppercased())
    (self.affinity, self.defaultSQL) = (affinity, defaultSQL)
  }

  /// `sample` is called only where the declaration leaves a doubt.
  package func form(sample: () throws -> Sample) rethrows -> Form {
    if type.hasPrefix("BOOL") || type == "BIT", let form = typedBoolean(in: try sample()) {
      return .boolean(form)
    }
    if !holdsOnlyNumbers || name.mentionsUUID, let form = uuidForm(in: try sample()) {
      return .uuid(form)
    }
    if let form = try dates.form(sample: sample) { return .date(form) }
    if !holdsOnlyNumbers {
      if let form = jsonForm(in: try sample()) { return .json(form) }
      if let form = apparentBoolean(in: try sample()) { return .boolean(form) }
    }
    return try plainForm(sample: sample)
  }

  /// The form that a declaration gives it. The values still tell the details, such as a layout.
  package func form(declaredAs name: FormName, sample: Sample) -> Form {
    switch name {
    case .time(let unit): return .date(dates.form(in: unit, sample: sample))
    case .iso: return .date(dates.textForm(sample: sample))
    case .uuid: return .uuid(.rfc)
    case .guid: return .uuid(.guid)
    case .jsonb: return .json(.binary)
    case .json: return .json(jsonForm(in: sample).flatMap { $0.holdsBlobs ? $0 : nil } ?? .text)
    case .plain: return plainForm { sample }
    case .boolean:
      let usual = affinity == .text ? BooleanForm(spelling: [Value("1")], isCertain: true) : nil
      return .boolean(spelledBoolean(in: sample) ?? usual ?? .numbers)
    }
  }

  package var dates: DateEvidence {
    DateEvidence(
      name: name, type: type,
      affinity: affinity == .numeric && !holdsOnlyNumbers ? .blob : affinity,
      defaultSQL: defaultSQL)
  }

  private var holdsOnlyNumbers: Bool {
    affinity == .numeric ? Self.numberTypes.contains(where: type.holds) : affinity.isNumeric
  }

  private func plainForm(sample: () throws -> Sample) rethrows -> Form {
    switch affinity {
    case .integer: return .integer
    case .real: return .real
    case .text: return .text
    case .blob: return type.holds("BLOB") ? .blob : .untyped
    case .numeric:
      if holdsOnlyNumbers { return .numeric }
      if Self.textTypes.contains(where: type.holds) { return .text }
      let values = try sample().values
      return !values.isEmpty && values.allSatisfy(\.isNumber) ? .numeric : .text
    }
  }

  // MARK: Booleans

  private func typedBoolean(in sample: Sample) -> BooleanForm? {
    guard affinity.isNumeric else { return nil }
    let values = sample.values
    return spelledBoolean(in: sample)
      ?? (values.isEmpty || values.contains(where: \.isNumber) ? .numbers : nil)
  }

  private func spelledBoolean(in sample: Sample) -> BooleanForm? {
    let values = sample.values.filter { $0 != .text([]) }
    let preset = defaultText.map { Value($0) }.flatMap { $0.withCell(isTruthWord) ? $0 : nil }
    return BooleanForm(
      spelling: values.isEmpty ? [preset].compactMap(\.self) : values, isCertain: true)
  }

  /// One word alone, such as `F`, could mean anything.
  private func apparentBoolean(in sample: Sample) -> BooleanForm? {
    guard sample.count(ifAll: { isTruthWord($0) || $0.isDigit }) != nil else { return nil }
    let values = Set(sample.values + [defaultText].compactMap { $0.map { Value($0) } })
      .filter { $0 != .text([]) }
    guard let form = BooleanForm(spelling: Array(values), isCertain: false), !form.holdsNumbers,
      values.isSubset(of: [form.value(for: true), form.value(for: false)])
    else { return nil }
    return name.meansFlag || (values.count == 2 && !values.contains(Value("1"))) ? form : nil
  }

  private func isTruthWord(_ cell: Cell) -> Bool {
    guard case .text(let text) = cell, !cell.isDigit else { return false }
    return BooleanForm.truth(ofWord: text) != nil
  }

  /// The default, if it is text in quotes.
  private var defaultText: String? { defaultSQL.flatMap(DefaultEvidence.text(of:)) }

  // MARK: JSON

  private func jsonForm(in sample: Sample) -> JSONForm? {
    let isDeclaredJSON = type.holds("JSON")
    func holds(_ form: JSONForm) -> Bool {
      sample.mostlySatisfies { cell in
        switch (cell, form) {
        case (.text(let text), .text), (.blob(let text), .bytes):
          (isDeclaredJSON || JSONParser.opensContainer(text)) && JSONParser.accepts(text)
        // Many a short blob is some scalar by chance.
        case (.blob(let blob), .binary):
          (isDeclaredJSON || (blob.count > 1 && blob[0] & 15 > 10)) && JSONB.decode(blob) != nil
        case (.integer, .text), (.real, .text): isDeclaredJSON
        default: false
        }
      }
    }
    if holds(.binary) { return .binary }
    if isDeclaredJSON && holds(.bytes) { return .bytes }
    let isEmpty = sample.count { _ in false } == 0
    if isEmpty && defaultSQL?.lowercased().holds("jsonb") == true { return .binary }
    guard !isRuledAsJSON else { return nil }
    if isDeclaredJSON { return isEmpty || holds(.text) ? .text : nil }
    let hasContainerDefault = defaultText == "{}" || defaultText == "[]"
    return affinity != .blob && (isEmpty ? hasContainerDefault : holds(.text)) ? .apparent : nil
  }
}

extension Value {
  package var isNumber: Bool {
    switch self {
    case .integer, .real: true
    default: false
    }
  }
}

extension Cell {
  fileprivate var isDigit: Bool {
    if case .text(let text) = self { text.count == 1 && text[0] | 1 == 49 } else { false }
  }
}
