// A bootloader's check of a firmware update.
//
//     update BUNDLE.bin IMAGE SIGNATURE.bin

#include "example.h"

#include <time.h>

int main(int count, char **arguments) {
    if (count != 4) {
        fail("usage", "update BUNDLE.bin IMAGE SIGNATURE.bin");
    }
    static uint8_t bundle_flash[ROOM], image_flash[ROOM], signature_flash[ROOM];
    byname_bundle bundle;
    TRY(byname_bundle_load(&bundle, read_file(bundle_flash, arguments[1])));
    byname_bytes image = read_file(image_flash, arguments[2]), signature = read_file(signature_flash, arguments[3]);
    byname_time now = {.unix_seconds = (uint64_t)time(NULL)};

    // No epoch is named, so the key of any epoch may have signed. A stamp shows that it did so in time.
    byname_bytes releases = BYNAME_TEXT("{\"id\":\"releases\"}");
    TRY(byname_verify(&bundle, NULL, releases, image, BYNAME_TEXT("firmware"), signature, now));
    // An old image is signed too: a bootloader now compares the version inside it with its own.
    puts("the update is genuine");
    return 0;
}
