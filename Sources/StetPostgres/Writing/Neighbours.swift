import StetDrafts
import StetEngine

/// The rows of a table that a save's own rows are, refer to, or are referred to by. Triggers mostly work
/// on those, and an index leads to them.
struct Neighbours {
  let relation: Relation
  let saved: [ChangeGroup]
  let schema: PostgresSchema
  let catalog: Catalog
  private var table: StoredTable { relation.table }
  private var reader: TableReader {
    TableReader(relation: relation, server: schema.server, isOnly: true)
  }

  func sources() throws -> [RowVersions.Source] {
    var sources: [RowVersions.Source] = []
    for group in saved {
      let records = group.changes.flatMap { [$0.baseline, $0.current] }.compactMap(\.self)
      if group.table === table {
        sources.append(source(records, projectedOnto: table.primaryKey, in: table.uniqueKeys[0]))
      }
      for key in try catalog.foreignKeys(from: group.table)
      where key.parent === table && key.isInSchema {
        let columns = key.parentKey.terms.compactMap { term in
          key.parentColumns.firstIndex { $0 == term.column }.map { key.childColumns[$0] }
        }
        guard columns.count == key.parentKey.terms.count else { continue }
        sources.append(source(records, projectedOnto: columns, in: key.parentKey))
      }
      for key in try catalog.foreignKeys(from: table)
      where key.parent === group.table && key.isInSchema {
        guard table.indexLeads.contains(where: { key.childColumns.contains($0.column) }) else {
          continue
        }
        let comparisons = try schema.comparisons(of: key)
        sources.append { [reader] bindings in
          reader.source(referringTo: records, by: key, comparing: comparisons, bindings)
        }
      }
    }
    return sources
  }

  private func source(_ records: [Record], projectedOnto columns: [Int], in pattern: KeyPattern)
    -> RowVersions.Source
  {
    let affinities = relation.types(ofTermsIn: pattern).map(\.affinity)
    let keys = Set(
      records.map { record in Record(zip(affinities, columns).map { $0.converting(record[$1]) }) })
    return { [reader] bindings in reader.source(matching: Array(keys), in: pattern, bindings) }
  }
}
