#include "driver/query.h"

int main(int count, char **arguments)
{
    return count < 3 ? 2 : driver_query((const char *const *)arguments + 1);
}
