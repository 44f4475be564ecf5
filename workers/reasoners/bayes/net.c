#include "workers/reasoners/bayes/net.h"

void net_clear(struct net *net)
{
    for (int i = 0; i < net->count; i++)
        g_free(net->variables[i].table);
    net->count = 0;
}

int net_state(const struct net_variable *variable, int level)
{
    int state = 0;
    for (int i = 0; i < variable->states - 1; i++)
        state += level >= variable->cuts[i];
    return state;
}

size_t net_cells(const struct net *net, int variable)
{
    size_t cells = net->variables[variable].states;
    for (uint32_t rest = net->variables[variable].parents; rest; rest &= rest - 1)
        cells *= net->variables[__builtin_ctz(rest)].states;
    return cells;
}

size_t net_cell(const struct net *net, int variable, const uint8_t *states)
{
    size_t cell = 0;
    for (uint32_t rest = net->variables[variable].parents; rest; rest &= rest - 1)
        cell = cell * net->variables[__builtin_ctz(rest)].states + states[__builtin_ctz(rest)];
    return cell * net->variables[variable].states + states[variable];
}

bool net_informs(const struct net *net, int variable)
{
    return variable == 0 || (net->variables[variable].parents & 1);
}

uint32_t net_blanket(const struct net *net)
{
    uint32_t blanket = 0;
    for (int i = 0; i < net->count; i++)
        if (net_informs(net, i))
            blanket |= 1u << i | net->variables[i].parents;
    return blanket & ~1u;
}

double net_evidence(const struct net *net, int variable, uint8_t *states)
{
    const double *table = net->variables[variable].table;
    states[0] = 1;
    double if_positive = table[net_cell(net, variable, states)];
    states[0] = 0;
    return if_positive - table[net_cell(net, variable, states)];
}

double net_log_odds(const struct net *net, uint8_t *states)
{
    double sum = 0;
    for (int i = 0; i < net->count; i++)
        if (net_informs(net, i))
            sum += net_evidence(net, i, states);
    return sum;
}
