import StetDrafts
import StetValues

/// What the cells that match the table show about the other cells of their file. That is only known after
/// the last row, so an import that has learned something goes over its rows again.
struct TableLessons {
  /// The columns that no spreadsheet has taken for numbers, so that `42` for `0042` is an edit there.
  let intact: ColumnSet
  var hasNullWordOverNull: Bool = false
  var hasNullWordOverSameText: Bool = false
  /// What to say if nothing settles the first `NULL` that would be stored.
  var doubtfulNullWord: Refusal?
  /// Some cell is a stored value with an apostrophe in front, so the file began as an export after all.
  var hasApostropheOfExport: Bool = false

  private let watchedColumns: ColumnSet
  /// By column, how many stored values such as `0042` the file has with their zeros, and without.
  private var keptZeros: [Int: Int] = [:]
  private var lostZeros: [Int: Int] = [:]
  private var hasMisreadCopy: Bool = false
  private var misreadEdit: Refusal?

  init(watchingZerosIn columns: ColumnSet, intact: ColumnSet) {
    watchedColumns = columns.subtracting(intact)
    self.intact = intact
  }

  mutating func noteKeptZeros(
    in values: Record, _ shape: ImportShape, differing: [Int], known: (_ column: Int) -> Value?
  ) {
    guard !watchedColumns.isEmpty else { return }
    values.forEachCell { position, cell in
      let column = shape.columns[position]
      guard watchedColumns.contains(column), case .text(let text) = cell, text.hasLeadingZero,
        !differing.contains(position), known(column) != nil
      else { return }
      keptZeros[column, default: 0] += 1
    }
  }

  mutating func noteDamage(to stored: Value, copiedAs copy: Value, in column: Int) {
    guard case .text(let original) = stored else { return }
    if original.withUnsafeBufferPointer({ $0.hasLeadingZero }) {
      lostZeros[column, default: 0] += 1
    }
    if case .text(let text) = copy, !hasMisreadCopy {
      hasMisreadCopy = GarbledText.isMisreading(text, of: original)
    }
  }

  mutating func noteEdit(_ value: Value, in field: Field, line: Int) {
    guard misreadEdit == nil, case .text(let text) = value, GarbledText.looksMisread(text) else {
      return
    }
    misreadEdit = Refusal(.misreadText(text: value.mention, field: field.name))
      .about(field, onLine: line)
  }

  /// A person may type the zeros back into a few damaged cells, so the intact ones must be no fewer.
  var columnsFoundIntact: ColumnSet {
    ColumnSet(lostZeros.filter { column, count in keptZeros[column] ?? 0 >= count }.keys)
  }

  var nullWordsMeanNull: Bool {
    doubtfulNullWord != nil && hasNullWordOverNull && !hasNullWordOverSameText
  }

  /// Refuses the edits that are still in doubt.
  func requireNoDoubts() throws {
    if let doubtfulNullWord, !hasNullWordOverSameText || hasNullWordOverNull {
      throw doubtfulNullWord
    }
    if let misreadEdit, hasMisreadCopy { throw misreadEdit }
  }
}
