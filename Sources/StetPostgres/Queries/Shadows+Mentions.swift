import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// Shadows the tables and views that some SQL names.
extension Shadows {
  /// Shadows those that need it, and returns the tokens that must change for that.
  ///
  /// A bare `item` stays as it is, so that a WITH of the SQL's own can hide it in turn. No WITH query can
  /// hide `public.item`, so `SELECT public.item.id FROM public.item` becomes
  /// `SELECT item.id FROM "stet rows 1" AS "item"`.
  func replacements(for mentions: [TableMention], in tokens: SQLTokens) throws -> [Int: String] {
    guard !view.stack.tables.isEmpty else { return [:] }
    var replacements: [Int: String] = [:]
    var shadowed: [(TableMention, Relation)] = []
    for mention in mentions {
      guard let listed = schema.listing[mention] else { continue }
      let relation = try schema.relation(listed)
      let omitsInheritors = mention.isOnly && !relation.inheritors.isEmpty
      let keepsName = mention.schema == nil && !omitsInheritors
      let verdict = try shadow(relation, isOnly: mention.isOnly, keepsName: keepsName)
      guard case .shadowed(let name) = verdict else { continue }
      shadowed.append((mention, relation))
      replacements.merge(tokens.withoutSchema(beforeColumnsOf: listed)) { _, bare in bare }
      guard !keepsName else { continue }

      let start = mention.span.lowerBound
      // `TABLE item` takes no alias.
      let needsAlias = !tokens.hasAlias(after: mention) && !tokens.has("table", at: start - 1)
      for index in mention.span { replacements[index] = "" }
      replacements[start] = needsAlias ? "\(name) AS \(mention.name.asName)" : name
    }
    for (mention, relation) in groupsByWholeRows ? shadowed : [] {
      KeyGrouping(of: mention, relation, in: tokens)?.addOtherColumns(to: &replacements)
    }
    return replacements
  }

  /// Defines the WITH query that one way of naming a table needs, the first time that it is asked for.
  func shadow(_ relation: Relation, isOnly: Bool, keepsName: Bool) throws -> Verdict {
    let naming = Naming(
      relationID: relation.listed.id, omitsInheritors: isOnly && !relation.inheritors.isEmpty,
      keepsName: keepsName)
    if let known = verdicts[naming] { return known }
    // A view's definition may have the view's own name in it, which must not lead back here.
    verdicts[naming] = .unshadowed
    try requireNoPendingRelatives(of: relation, isOnly: isOnly)
    let query =
      if let definition = relation.viewDefinition {
        try query(ofView: relation, definition)
      } else {
        query(ofTable: relation, isOnly: isOnly)
      }
    guard let query else { return .unshadowed }
    let name = define(keepsName ? relation.listed.ownName.asName : nil, as: query)
    verdicts[naming] = .shadowed(name: name)
    return .shadowed(name: name)
  }

  /// The view's definition over the shadows of what it reads, or nil if nothing that it reads has one.
  private func query(ofView relation: Relation, _ definition: String) throws -> String? {
    guard !view.stack.tables.isEmpty else { return nil }
    let tokens = SQLTokens(definition)
    let mentions = tokens.tableMentions
    let replacements = try replacements(for: mentions, in: tokens)
    guard mentions.compactMap({ schema.listing[$0] }).contains(where: isShadowed) else {
      return nil
    }
    // The definition would run as this role, under other policies than the view does.
    for listed in mentions.compactMap({ schema.listing[$0] })
    where try relation.readsAsOwner && schema.relation(listed).hasPolicies {
      throw Refusal(.viewUnderOwnPolicy(view: relation.listed.name, table: listed.name))
    }
    let withoutSemicolon = tokens.indices.prefix { !tokens.has(";", at: $0) }
    return tokens.text(withoutSemicolon, replacing: replacements)
  }

  private func isShadowed(_ listed: Listed) -> Bool {
    verdicts.contains { naming, verdict in naming.relationID == listed.id && verdict != .unshadowed
    }
  }

  /// The table's rows under its columns' own names, or nil if none is pending.
  private func query(ofTable relation: Relation, isOnly: Bool) -> String? {
    guard holdsRows(of: relation) else { return nil }
    let columns = relation.readableColumns
    let named = columns.map { column in "\(RowSource.name(column)) AS \(relation.name(column))" }
    return "SELECT \(named.commaSeparated) FROM \(merged(relation, isOnly: isOnly).name)"
  }

  /// A partition and its root have rows in common, and so have a table and those that inherit from it.
  /// A shadow of the one would not show the pending rows of the other.
  func requireNoPendingRelatives(of relation: Relation, isOnly: Bool) throws {
    let own = relation.listed
    for id in view.stack.tables where id != relation.table.id {
      let pending = try schema.relation(of: view.catalog.stored(id))
      let other = pending.listed
      let mayHoldItsRows =
        pending.inheritors.contains(own.id)
        && view.stack.allVersions(in: id).contains { $0.isChange && !$0.address.id.isUnsaved }
      let isItsRoot = own.root == other.id
      let isInItsTree = own.isPartitioned && other.root == own.root ?? own.id
      let isItsInheritor = !isOnly && relation.inheritors.contains(other.id)
      if isItsRoot || isInItsTree || isItsInheritor || mayHoldItsRows {
        throw Refusal(.hidesPendingRows(name: own.name, table: other.name))
      }
    }
  }
}

extension SQLTokens {
  /// The replacements that make `table.column` of each `schema.table.column`.
  func withoutSchema(beforeColumnsOf listed: Listed) -> [Int: String] {
    var replacements: [Int: String] = [:]
    for index in indices
    where has(".", at: index + 1) && has(".", at: index + 3) && !has(".", at: index - 1)
      && identifier(at: index) == listed.schema && identifier(at: index + 2) == listed.ownName
    {
      replacements[index] = ""
      replacements[index + 1] = ""
    }
    return replacements
  }
}
