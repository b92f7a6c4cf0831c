CREATE TABLE acct(id serial PRIMARY KEY, bal numeric(8,2), note text);
CREATE TABLE card(id serial PRIMARY KEY, acct int REFERENCES acct ON DELETE CASCADE, issued timestamptz);
CREATE TABLE pay(id serial PRIMARY KEY, acct int, amt int);
INSERT INTO acct(bal) VALUES (100), (2.50);
INSERT INTO card(acct, issued) VALUES (2, '2025-11-01 10:00+01');
CREATE FUNCTION raise() RETURNS trigger LANGUAGE plpgsql AS
  $$BEGIN UPDATE acct SET bal = bal + new.amt WHERE id = new.acct; RETURN NULL; END$$;
CREATE TRIGGER raise AFTER INSERT ON pay FOR EACH ROW EXECUTE FUNCTION raise();
