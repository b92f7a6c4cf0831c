internal import StetEngine
internal import StetStore
internal import StetValues

/// Each model's table, worked out once for a context and all its sandboxes.
final class ModelTables {
  /// The context's own. It has no sandbox, so a declaration has no rows to judge there.
  private let store: Store
  private var known: [ObjectIdentifier: ModelTable] = [:]

  init(in store: Store) {
    self.store = store
  }

  func table(of model: (some Model).Type, in user: Store) throws -> ModelTable {
    let table = try user.table(named: model.table)
    if let known = known[ObjectIdentifier(model)], known.table === table { return known }
    // A sandbox that still has an older definition is refused by the calls that follow.
    try declareForms(of: model)
    let made = try ModelTable(model, in: store)
    known[ObjectIdentifier(model)] = made
    return made
  }

  private func declareForms<Subject: Model>(of model: Subject.Type) throws {
    guard !model.forms.isEmpty else { return }
    let table = try ModelTable(model, in: store)
    for (property, form) in model.forms {
      let field = try table.field(of: property)
      if field.declaredForm != form.name { try declare(field, in: table.table, as: form.name) }
    }
  }

  func declare(_ field: Field, in table: Table, as form: FormName) throws {
    _ = try store.declare(field, in: table, as: form)
    known = [:]
  }
}
