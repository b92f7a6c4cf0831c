import StetDrafts

/// What the cells of a CSV or TSV file show about the program that wrote it. That settles the cells which
/// have two readings.
struct FileSigns {
  /// Some cell is spelled as `export` never spells it, such as a bare `+48`.
  var isForeign: Bool = false
  /// NULL is spelled as a word in a field that cannot hold that word as text.
  var spellsNull: Bool = false
  /// So far it is laid out just as the engine's own client writes the whole table.
  var hasClientsLayout: Bool = false
  /// It has tabs, and nothing that COPY's text format would not have.
  var mayBeCopyText: Bool = false
  /// Some cell is `\N`, which is how that format writes NULL.
  var hasCopyNull: Bool = false

  /// `engineWritesCopyText` makes that format likely even in a file with no NULL.
  func settle(_ file: inout ImportedRows, engineWritesCopyText: Bool) {
    guard !file.remarks.isEmpty else { return }
    // `export` would have put quotes around these.
    let isCopied = hasClientsLayout && !spellsNull
    let isForeign =
      isForeign
      || (isCopied && file.remarks.contains { $0.kind == .trimmed || $0.kind == .jsonNull })
    if isForeign {
      file.takeAlternatives(as: .apostropheKept) { $0.kind == .apostropheRemoved }
    }
    if spellsNull {
      file.takeAlternatives(as: .settled) { $0.kind == .nullWord }
    } else if isCopied && isForeign {
      file.takeAlternatives(as: .settled) { [.trimmed, .jsonNull, .nullLabel].contains($0.kind) }
    }
    for index in file.remarks.indices {
      switch file.remarks[index].kind {
      // The layout alone does not tell: an export has it too, and a person may type NULL into that.
      case .nullWord where isCopied && isForeign: file.remarks[index].kind = .settled
      case .backslash where mayBeCopyText && (hasCopyNull || engineWritesCopyText),
        .tabbedQuotes where mayBeCopyText && hasCopyNull:
        file.remarks[index].refusal = Refusal(.copyText)
      default: break
      }
    }
  }
}
