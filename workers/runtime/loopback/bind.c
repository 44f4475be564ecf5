/* Preloaded into the mpirun of a group that stays on one host, to keep it off the network.
 *
 * Open MPI's launcher always listens on every address, whatever oob_tcp_if_include says, and will
 * not start without that listener. So a wildcard address is narrowed to loopback here.
 */
#include <netinet/in.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* glibc declares bind with a transparent union, which ISO C cannot repeat. */
int bind_narrowly(int socket, const struct sockaddr *address, socklen_t size) __asm__("bind");

__attribute__((visibility("default"))) int bind_narrowly(int socket, const struct sockaddr *address,
                                                         socklen_t size)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } copy = {.v6 = {0}};
    if (!address)
        return (int)syscall(SYS_bind, socket, address, size);
    memcpy(&copy, address, size < sizeof copy ? size : sizeof copy);
    if (copy.any.sa_family == AF_INET && copy.v4.sin_addr.s_addr == htonl(INADDR_ANY))
        copy.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    else if (copy.any.sa_family == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&copy.v6.sin6_addr))
        copy.v6.sin6_addr = in6addr_loopback;
    else
        return (int)syscall(SYS_bind, socket, address, size);
    return (int)syscall(SYS_bind, socket, &copy, size < sizeof copy ? size : sizeof copy);
}
