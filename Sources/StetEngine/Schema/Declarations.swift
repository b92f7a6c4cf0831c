import StetValues

/// The declarations in force, which outlast a change of the schema.
package final class Declarations {
  package private(set) var all: [Declaration] = []
  private(set) var version: Int = 0

  package init() {}

  /// A field has one form, so a later one takes the place of an earlier.
  package func add(_ declaration: Declaration) {
    if case .form(let table, let field, _) = declaration {
      all.removeAll {
        if case .form(table, field, _) = $0 { true } else { false }
      }
    }
    if case .reference(let reference) = declaration, !all.contains(declaration) {
      all.removeAll {
        if case .reference(let earlier) = $0 { reference.corrects(earlier) } else { false }
      }
    }
    if !all.contains(declaration) { all.append(declaration) }
    version += 1
  }

  package var references: [DeclaredReference] {
    all.compactMap { if case .reference(let reference) = $0 { reference } else { nil } }
  }

  package func isLog(_ tableName: String) -> Bool {
    all.contains(.log(table: tableName))
  }

  package func form(of field: Field) -> FormName? {
    for case .form(field.tableName, field.name, let name) in all { return name }
    return nil
  }
}
