#include <stddef.h>
#include <stdint.h>

#ifdef __APPLE__
#include <CommonCrypto/CommonDigest.h>

static inline void stet_sha256(const uint8_t *bytes, size_t count, uint8_t *digest) {
  CC_SHA256(bytes, (CC_LONG)count, digest);
}
#else
// From libmd.
#include <sha2.h>

static inline void stet_sha256(const uint8_t *bytes, size_t count, uint8_t *digest) {
  SHA2_CTX context;
  SHA256Init(&context);
  SHA256Update(&context, bytes, count);
  SHA256Final(digest, &context);
}
#endif
