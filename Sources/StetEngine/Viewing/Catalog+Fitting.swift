import StetDrafts
import StetValues

extension Catalog {
  /// A value that SQL has worked out, in its field's form. A date among numbers is evidence of that form,
  /// as it is when it is typed or compared.
  package func fitting(_ cell: Cell, to field: Field, in table: Table) throws -> Value? {
    var field = field
    if case .text(let text) = cell, field.affinity.isNumeric, WrittenDate(text) != nil {
      let dated = try self.field(field, takingDatesIn: table)
      if dated.form.date?.unit != nil || !field.isBlank { field = dated }
    }
    return FormFitter.concerns(field) ? try FormFitter.fitting(Value(cell), to: field) : nil
  }
}
