# Stands in for the official image of PostgreSQL 18, with its user, its paths and its variables.
# root.tar holds this machine's server and the libraries that it loads.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}
ARG PROGRAMS
ENV PATH=$PROGRAMS:$PATH PGDATA=/var/lib/postgresql/18/docker
ADD root.tar /
COPY entrypoint /
RUN useradd --uid 999 --user-group postgres \
    && install -d -o postgres -g postgres /var/run/postgresql /var/lib/postgresql
VOLUME /var/lib/postgresql
STOPSIGNAL SIGINT
ENTRYPOINT ["sh", "/entrypoint"]
CMD ["postgres"]
