/// What a schema tells people about a table. Columns are given by their positions.
package struct TableRemarks {
  package var comment: String?
  package var columnComments: [Int: String] = [:]
  /// The values of each column's enum, in their order.
  package var labels: [Int: [String]] = [:]

  package init() {}
}
