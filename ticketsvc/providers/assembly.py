"""Makes a provider of each engine in the settings."""

import ssl

from ticketsvc.config.providers import KITTA
from ticketsvc.config.settings import Settings
from ticketsvc.providers.catalog import Configured
from ticketsvc.providers.kitta.endpoint import RealtimeEndpoint
from ticketsvc.providers.kitta.provider import KittaProvider
from ticketsvc.providers.provider import Provider
from ticketsvc.providers.request_provider import RequestProvider
from ticketsvc.store.database import Database


def provider_for(configured: Configured, settings: Settings, tls: ssl.SSLContext, database: Database) -> Provider:
    parts = configured.settings.name, configured.traits, configured.engine, configured.keys
    if configured.settings.kind == KITTA:
        return KittaProvider(*parts, RealtimeEndpoint.of(settings, tls), settings, database)
    return RequestProvider(*parts, configured.settings.most_requests)
