// A new device, whose flash is the file SECRET.
//
//     enrol SHARED.bin IDENTITY SECRET                         prints the device's request
//     enrol SHARED.bin IDENTITY SECRET ANSWER > BUNDLE.bin     writes the device's own bundle

#include "example.h"

#include <sys/stat.h>

int main(int count, char **arguments) {
    if (count < 4) {
        fail("usage", "enrol SHARED.bin IDENTITY SECRET [ANSWER]");
    }
    static uint8_t shared_flash[ROOM], answer_room[ROOM], room[ROOM];
    byname_buffer output = BYNAME_BUFFER(room);
    byname_bytes identity = byname_bytes_of(arguments[2], strlen(arguments[2]));
    byname_bundle shared;
    TRY(byname_bundle_load(&shared, read_file(shared_flash, arguments[1])));

    // The transport key is made at the first start, and must outlast a restart.
    byname_enrolment enrolment;
    umask(077);
    FILE *secret = fopen(arguments[3], "a+b");
    EXPECT(secret != NULL);
    if (fread(&enrolment, sizeof enrolment, 1, secret) == 0) {
        TRY(byname_enrolment_start(&enrolment, &shared, rng));
        EXPECT(fwrite(&enrolment, sizeof enrolment, 1, secret) == 1);
    }
    EXPECT(fclose(secret) == 0);

    if (count == 4) {
        TRY(byname_enrolment_request(&enrolment, &shared, identity, &output));
        printf("%.*s\n", (int)output.len, (const char *)output.data);
        return 0;
    }
    byname_bytes answer = read_file(answer_room, arguments[4]);
    TRY(byname_enrolment_finish(&enrolment, &shared, identity, answer, rng, &output));
    EXPECT(fwrite(output.data, output.len, 1, stdout) == 1 && fflush(stdout) == 0);
    return remove(arguments[3]);
}
