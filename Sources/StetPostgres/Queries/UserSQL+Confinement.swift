import StetDrafts
import StetSQL

/// What an agent's SQL may not name, even where its role would allow it.
extension UserSQL {
  /// These read the server's files, or run SQL that is given as text and so cannot be looked at.
  private static let prefixesThatReachOut: [String] = [
    "pg_read_file", "pg_read_binary_file", "pg_ls_", "pg_stat_file", "pg_file_", "pg_logdir_ls",
    "pg_hba_file_rules", "pg_ident_file_mappings", "pg_show_all_file_settings", "query_to_xml",
    "table_to_xml", "schema_to_xml", "database_to_xml", "cursor_to_xml", "ts_rewrite", "crosstab",
    "connectby", "xpath_table",
  ]
  private static let historyTables: Set<String> = [
    "save", "save_rows", "save_outcome", "proposal", "proposal_closure", "closed_proposal",
  ]

  func requireConfined(to listing: Listing) throws {
    for index in tokens.indices {
      guard let name = tokens.identifier(at: index) else { continue }
      let reachesOut =
        name == "ts_stat" || Self.prefixesThatReachOut.contains(where: name.hasPrefix)
      if reachesOut && (name.hasPrefix("pg_") || mayCallFunction(at: index)) {
        throw Refusal(.outOfAgentsReach(name: name))
      }
      guard Self.historyTables.contains(name) else { continue }
      let isQualified = tokens.has(".", at: index - 1) && tokens.identifier(at: index - 2) == "stet"
      // The search path may lead there too.
      let isBare = mentions.contains { $0.span == index..<index + 1 }
      if (isQualified || isBare) && listing[schema: isQualified ? "stet" : nil, name: name] == nil {
        throw Refusal(.outOfAgentsReach(name: "stet." + name))
      }
    }
  }
}
