-- Voids one invoice of shop.sql:  source void-invoice.sql with invoice=11
BEGIN;
DELETE FROM line WHERE invoice = :invoice;
UPDATE invoice SET state = 'void' WHERE id = :invoice;
COMMIT;
