import StetValues

extension Zone {
  /// No zone has kept an offset for less than this.
  private static let secondsBetweenLooks: Int = 3 * 86400

  /// The server's own rules, since its name for a zone may mean nothing here, or something else. It looks at
  /// the offset every few days, and where that has changed it halves the span until it has the second.
  init(of server: Server) throws {
    let offset = { (seconds: String) in "date_part('timezone', to_timestamp(\(seconds)))::int" }
    let step = Self.secondsBetweenLooks
    let sql = """
      WITH RECURSIVE span(low, high, before, after) AS (
        SELECT t - \(step), t, before, after FROM (
          SELECT t, after, lag(after) OVER () AS before
          FROM (SELECT t, \(offset("t")) AS after
            FROM generate_series(\(Self.years.lowerBound)::int8, \(Self.years.upperBound + Int64(step)), \(step)) t OFFSET 0) a
        ) b WHERE before IS DISTINCT FROM after
        UNION ALL
        SELECT CASE WHEN same THEN middle ELSE low END, CASE WHEN same THEN high ELSE middle END, before, after
        FROM span, LATERAL (SELECT (low + high) / 2 AS middle) m, LATERAL (SELECT \(offset("middle")) = before AS same) s
        WHERE high - low > 1)
      SELECT high, after FROM span WHERE high - low = 1 ORDER BY 1
      """
    let lines = try server.read(server.settings.toOwn + [Request(sql)]).last?.lines ?? []
    self.init(
      offsets: lines.map { Zone.Offset(since: Int64($0.number(0)), seconds: Int64($0.number(1))) })
  }
}
