extension String {
  /// Whether it has a URI or connection string in which a password could stand. Such text is never
  /// repeated in a message or kept in a file.
  package var mayHoldPassword: Bool {
    let text = lowercased()
    return
      ((text.holds(":/") || text.hasPrefix("postgres"))
      && (text.holds("@") || text.holds("password")))
      || (text.holds("password=")
        && ["host=", "dbname=", "user=", "postgres"].contains(where: text.holds))
  }
}
