import StetDrafts

/// Names the places in a file of rows: its lines, or a workbook's rows and cells.
final class FilePlaces {
  private let path: String
  /// Nil for a file of text.
  var sheet: String?
  /// By a field's name, its column in the sheet, from 0.
  var columns: [String: Int] = [:]

  init(path: String) {
    self.path = path
  }

  /// As in "on line 3" and "in cell B3".
  var preposition: String { sheet == nil ? "on" : "in" }

  func name(ofLine line: Int, field: String? = nil) -> String {
    guard sheet != nil else { return "line \(line)" }
    guard let column = field.flatMap({ columns[$0] }) else { return "row \(line)" }
    return "cell " + Self.letters(ofColumn: column) + String(line)
  }

  /// "on line 3", or "in row 3".
  func phrase(forLine line: Int) -> String { "\(preposition) \(name(ofLine: line))" }

  /// `A` for 0, and `AA` for 26.
  static func letters(ofColumn column: Int) -> String {
    let last = String(Unicode.Scalar(UInt8(ascii: "A") + UInt8(column % 26)))
    return column < 26 ? last : letters(ofColumn: column / 26 - 1) + last
  }

  /// Adds the file's path to a refusal that names one of its lines.
  func naming<Result>(_ body: () throws -> Result) throws -> Result {
    do { return try body() } catch let refusal as Refusal {
      guard case .onLine(let line, let cause)? = refusal.cause as? ImportProblem else {
        throw refusal
      }
      var field: String?
      if case .inField(let name, _)? = cause as? ImportProblem { field = name }
      let place = (sheet.map { "sheet \($0), " } ?? "") + name(ofLine: line, field: field)
      throw Refusal(.inFile(path: path, place: place, cause: cause))
    }
  }
}
