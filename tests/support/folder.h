/* Scratch folders of the unit tests. */
#ifndef QC_TESTS_SUPPORT_FOLDER_H
#define QC_TESTS_SUPPORT_FOLDER_H

/* Removes a folder with all that is in it, if it is there. */
void test_remove_folder(const char *path);

#endif
